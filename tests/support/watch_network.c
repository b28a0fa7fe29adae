// Preloaded, it writes each attempt to reach the network to the file that NETWORK_LOG names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static void note(const char *what) {
    FILE *log = fopen(getenv("NETWORK_LOG"), "a");
    fprintf(log, "%s\n", what);
    fclose(log);
}

__attribute__((constructor)) static void started(void) { note("process"); }

int socket(int family, int type, int protocol) {
    if (family == AF_INET || family == AF_INET6) note("socket");
    return REAL(socket)(family, type, protocol);
}

int getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                struct addrinfo **found) {
    note("lookup");
    return REAL(getaddrinfo)(host, port, hints, found);
}
