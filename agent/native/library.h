/* Reads the ELF tables of a loaded library, which must stay loaded meanwhile. */
#ifndef AGENT_NATIVE_LIBRARY_H
#define AGENT_NATIVE_LIBRARY_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

struct library {
    const char *path;
    uintptr_t base;
    const Elf64_Phdr *headers;
    size_t header_count;
    const Elf64_Sym *symbols; /* those that it exports or imports */
    const char *strings;
    const uint32_t *hash, *gnu_hash;
    struct library_relocations {
        const Elf64_Rela *items;
        size_t count;
    } relocations[2]; /* those that name a symbol are among these */
};

/* False if no library has that address. It takes no lock that a library's constructor could be holding. */
bool library_at(uintptr_t address, struct library *library);

/* Its segment of that type that has the address, or NULL. */
const Elf64_Phdr *library_segment(const struct library *library, uint32_t type, uintptr_t address);

/* The exported function that has the address, or NULL. */
const char *library_function(const struct library *library, uintptr_t address);

#endif
