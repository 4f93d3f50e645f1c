# Writes the bytes of fast_paths.bc as a C array.
file(READ fast_paths.bc bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE fast_paths.c "_Alignas(4) const unsigned char instr_fast_paths[] = {${bytes}};\n"
                        "const unsigned instr_fast_paths_size = sizeof instr_fast_paths;\n")
