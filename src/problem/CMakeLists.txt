pendula_module(problem USES integrate signal PUBLIC Eigen3::Eigen)
