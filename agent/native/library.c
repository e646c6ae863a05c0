#include "agent/native/library.h"

const Elf64_Phdr *library_segment(const struct library *library, uint32_t type, uintptr_t address)
{
    for (const Elf64_Phdr *at = library->headers; at < library->headers + library->header_count; at++) {
        if (at->p_type == type && address - (library->base + at->p_vaddr) < at->p_memsz)
            return at;
    }
    return NULL;
}

/* glibc has added the base to the addresses in the dynamic section, and musl has not. */
static const void *pointer_to(const struct library *library, uintptr_t address)
{
    return (const void *)(address < library->base ? library->base + address : address); // NOLINT(*-no-int-to-ptr)
}

static void read_tables(struct library *library, const Elf64_Dyn *entry)
{
    struct library_relocations *data = &library->relocations[0], *calls = &library->relocations[1];
    size_t relative = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        const void *table = pointer_to(library, entry->d_un.d_ptr);
        size_t value = entry->d_un.d_val;
        library->symbols = entry->d_tag == DT_SYMTAB ? table : library->symbols;
        library->strings = entry->d_tag == DT_STRTAB ? table : library->strings;
        library->hash = entry->d_tag == DT_HASH ? table : library->hash;
        library->gnu_hash = entry->d_tag == DT_GNU_HASH ? table : library->gnu_hash;
        data->items = entry->d_tag == DT_RELA ? table : data->items;
        data->count = entry->d_tag == DT_RELASZ ? value / sizeof(Elf64_Rela) : data->count;
        calls->items = entry->d_tag == DT_JMPREL ? table : calls->items;
        calls->count = entry->d_tag == DT_PLTRELSZ ? value / sizeof(Elf64_Rela) : calls->count;
        relative = entry->d_tag == DT_RELACOUNT ? value : relative;
    }
    if (data->items && relative <= data->count)
        *data = (struct library_relocations){data->items + relative, data->count - relative};
}

struct search {
    uintptr_t address;
    struct library *library;
};

static int look_at(struct dl_phdr_info *info, size_t size, void *context)
{
    const struct search *search = context;
    struct library *library = search->library;
    *library = (struct library){
        .path = info->dlpi_name, .base = info->dlpi_addr, .headers = info->dlpi_phdr, .header_count = info->dlpi_phnum};
    return library_segment(library, PT_LOAD, search->address) != NULL;
}

bool library_at(uintptr_t address, struct library *library)
{
    if (!dl_iterate_phdr(look_at, &(struct search){address, library}))
        return false;
    for (const Elf64_Phdr *at = library->headers; at < library->headers + library->header_count; at++) {
        if (at->p_type == PT_DYNAMIC)
            read_tables(library, pointer_to(library, library->base + at->p_vaddr));
    }
    return true;
}

/* Only the hash tables tell. The GNU one ends with the chain of the highest symbol that starts one. */
static size_t count_symbols(const struct library *library)
{
    const uint32_t *table = library->gnu_hash;
    if (!table)
        return library->hash ? library->hash[1] : 0;
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2], *chains = buckets + table[0];
    uint32_t last = 0;
    for (const uint32_t *bucket = buckets; bucket < chains; bucket++)
        last = *bucket > last ? *bucket : last;
    if (last < table[1] || last == 0)
        return 0;
    while (!(chains[last - table[1]] & 1))
        last++;
    return (size_t)last + 1;
}

const char *library_function(const struct library *library, uintptr_t address)
{
    for (size_t i = 0, count = library->symbols ? count_symbols(library) : 0; i < count; i++) {
        const Elf64_Sym *symbol = &library->symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
            address - (library->base + symbol->st_value) < symbol->st_size)
            return library->strings + symbol->st_name;
    }
    return NULL;
}
