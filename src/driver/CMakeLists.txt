find_package(OpenSSL 1.1 REQUIRED COMPONENTS Crypto)
pendula_module(driver USES study output parallel PRIVATE OpenSSL::Crypto)
