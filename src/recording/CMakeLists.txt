pendula_module(recording USES signal)
