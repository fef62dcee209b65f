pendula_module(problem USES integrate signal tasks PUBLIC Eigen3::Eigen)
