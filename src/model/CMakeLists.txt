pendula_module(model)
