pendula_module(analysis USES methods)
