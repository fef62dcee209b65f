pendula_module(signal)
