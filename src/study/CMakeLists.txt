pendula_module(study USES analysis PRIVATE tomlplusplus::tomlplusplus)
