pendula_module(integrate USES model recording)
