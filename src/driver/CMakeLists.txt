pendula_module(driver USES study store parallel)
