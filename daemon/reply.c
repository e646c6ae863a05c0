#include "daemon/reply.h"

#include "profile/memory.h"
#include "profile/text.h"

#include <errno.h>
#include <event2/buffer.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
    ERROR_SIZE = 4096
};

static void send_reply(struct evhttp_request *request, int status, const char *type)
{
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type", type);
    evhttp_send_reply(request, status, NULL, NULL);
}

static int append(const char *bytes, size_t size, void *buffer)
{
    return evbuffer_add(buffer, bytes, size);
}

void reply_json(struct evhttp_request *request, int status, json_t *body)
{
    struct evbuffer *out = evhttp_request_get_output_buffer(request);
    if (json_dump_callback(body, append, out, 0) != 0 || append("\n", 1, out) != 0)
        memory_exhausted();
    json_decref(body);
    send_reply(request, status, "application/json");
}

void reply_error(struct evhttp_request *request, int status, const char *format, ...)
{
    char raw[ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    char clean[ERROR_SIZE];
    text_clean(clean, ERROR_SIZE, raw, strlen(raw));
    reply_json(request, status, json_pack("{s:s}", "error", clean));
}

static void unmap(const void *bytes, size_t size, void *context)
{
    (void)context;
    munmap((void *)bytes, size);
}

void reply_file(struct evhttp_request *request, int fd)
{
    struct stat file;
    void *bytes = fstat(fd, &file) == 0 ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        reply_error(request, HTTP_INTERNAL, "the daemon can't send its answer: %s", strerror(errno));
        return;
    }
    if (evbuffer_add_reference(evhttp_request_get_output_buffer(request), bytes, (size_t)file.st_size, unmap, NULL))
        memory_exhausted();
    send_reply(request, HTTP_OK, "application/octet-stream");
}
