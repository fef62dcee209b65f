pendula_module(methods USES search)
