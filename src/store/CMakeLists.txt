pendula_module(store USES h5 analysis)
