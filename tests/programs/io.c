// I/O of known size. The first argument chooses the part; each prints the labels that it expects.
#include "known.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>

static char data[1 << 16] = "the-secret-payload";

static int create(const char *path) {
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);
    CHECK(file >= 0);
    return file;
}

static void put(int file, int size) {
    CHECK(write(file, data, size) == size);
}

FRAME void plain(int file) {
    CHECK(write(file, data, 1000) == 1000); // write
    CHECK(pwrite(file, data, 200, 1000) == 200);
    CHECK(pread(file, data, 5000, 0) == 1200);
    CHECK(read(file, data, 5000) == 200);
}

FRAME void vectored(int file) {
    struct iovec parts[] = {{data, 10}, {data, 20}};
    CHECK(writev(file, parts, 2) == 30 && pwritev(file, parts, 2, 0) == 30);
    CHECK(preadv(file, parts, 2, 0) == 30 && preadv2(file, parts, 1, 0, 0) == 10);
}

FRAME void synced(int file) {
    CHECK(fsync(file) == 0 && fdatasync(file) == 0);
}

FRAME void copied(int from, int to) {
    int ends[2];
    CHECK(sendfile(to, from, &(off_t){0}, 100) == 100);
    CHECK(copy_file_range(from, &(off_t){0}, to, NULL, 20, 0) == 20);
    CHECK(pipe(ends) == 0 && splice(from, &(off_t){0}, ends[1], NULL, 3, 0) == 3);
}

static void families(void) {
    int file = create("first");
    plain(file);
    vectored(file);
    synced(file);
    copied(file, create("second"));
    put(open("/dev/null", O_WRONLY), 77);
    CHECK(write(999, data, 1) == -1);
}

static void write_once(const char *path, int size) {
    int file = create(path);
    put(file, size);
    close(file);
}

static void duplicates(void) {
    int file = create("duplicated"), other = create("replaced");
    put(other, 5);
    int copy = dup(file), high = fcntl(file, F_DUPFD, 100);
    CHECK(dup2(file, other) == other && close(file) == 0);
    put(copy, 1);
    put(high, 10);
    put(other, 100);
    put(open("/dev/fd/100", O_WRONLY), 1000);
    CHECK(syscall(SYS_close_range, 100, 100, 0) == 0 && dup2(create("after range"), 100) == 100);
    put(100, 6);
}

static void folders(void) {
    CHECK(mkdir("inner", 0755) == 0);
    int outer = open(".", O_DIRECTORY), inner = open("inner", O_DIRECTORY);
    put(openat(inner, "./at", O_WRONLY | O_CREAT, 0644), 7);
    CHECK(chdir("inner") == 0);
    write_once("below", 8);
    write_once("../above", 9);
    CHECK(fchdir(outer) == 0);
    write_once("deleted", 11);
    CHECK(unlink("deleted") == 0);
}

static void names(char *program) {
    char *path = malloc(256);
    for (int number = 1; number <= 200; number++) {
        sprintf(path, "brief-%d", number);
        write_once(path, number);
    }
    sprintf(path, "%0200d", 0);
    write_once(path, 12);
    duplicates();
    folders();
    CHECK(dup2(create("inherited"), 50) == 50);
    if (fork() == 0) {
        put(50, 20);
        execl(program, program, "heir", NULL);
    }
    close(50);
    CHECK(wait(NULL) > 0);
}

static void heir(void) {
    put(50, 300);
    put(0, 13);
    raise(SIGKILL);
}

// The threads keep taking over each other's descriptor numbers.
FRAME void *churn(void *number) {
    char path[32];
    sprintf(path, "churn-%ld", (long)number);
    for (int round = 0; round < 100; round++)
        write_once(path, (int)(long)number);
    return NULL;
}

static void crowd(void) {
    long first = 1 + (fork() ? 0 : 3);
    first += fork() ? 0 : 6;
    pthread_t threads[3];
    for (long index = 0; index < 3; index++)
        pthread_create(&threads[index], NULL, churn, (void *)(first + index));
    for (int index = 0; index < 3; index++)
        pthread_join(threads[index], NULL);
    while (wait(NULL) > 0)
        continue;
}

static int bound(int type, struct sockaddr_in *address, const char *role) {
    int result = socket(AF_INET, type, 0);
    *address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    CHECK(bind(result, (void *)address, sizeof *address) == 0);
    CHECK(getsockname(result, (void *)address, &(socklen_t){sizeof *address}) == 0);
    printf("%s 127.0.0.1:%d\n", role, ntohs(address->sin_port));
    return result;
}

// The addresses are not on the stack, and accept is asked for none.
static void over_tcp(void) {
    static struct sockaddr_in to, from;
    int server = bound(SOCK_STREAM, &to, "server tcp");
    int client = bound(SOCK_STREAM, &from, "client tcp");
    CHECK(listen(server, 1) == 0 && connect(client, (void *)&to, sizeof to) == 0);
    int accepted = accept(server, NULL, NULL);
    CHECK(send(client, data, 500, 0) == 500 && recv(accepted, data, 1, MSG_PEEK) == 1);
    CHECK(recv(accepted, data, 400, MSG_WAITALL) == 400);
    put(accepted, 30);
    close(accepted);
    close(client);
}

static void over_udp(void) {
    struct sockaddr_in to, from, seen;
    int receiver = bound(SOCK_DGRAM, &to, "receiver udp");
    int sender = bound(SOCK_DGRAM, &from, "sender udp");
    struct iovec part = {data, 50};
    struct msghdr message = {&to, sizeof to, &part, 1};
    CHECK(sendto(sender, data, 7, 0, (void *)&to, sizeof to) == 7);
    CHECK(sendmsg(sender, &message, 0) == 50);
    CHECK(sendmmsg(sender, (struct mmsghdr[]){{message}, {message}}, 2, 0) == 2);
    CHECK(recvfrom(receiver, data, 99, 0, (void *)&seen, &(socklen_t){sizeof seen}) == 7);
    CHECK(connect(receiver, (void *)&from, sizeof from) == 0);
    static struct mmsghdr batch[3];
    for (int index = 0; index < 3; index++)
        batch[index].msg_hdr = (struct msghdr){.msg_iov = &part, .msg_iovlen = 1};
    CHECK(recvmmsg(receiver, batch, 3, 0, NULL) == 3);
    close(sender);
    close(receiver);
}

static void sockets(void) {
    over_tcp();
    over_udp();
    struct sockaddr_un address = {AF_UNIX, "meeting"};
    int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0), ends[2];
    CHECK(bind(server, (void *)&address, sizeof address) == 0 && listen(server, 1) == 0);
    CHECK(connect(client, (void *)&address, sizeof address) == 0);
    put(client, 21);
    CHECK(read(accept(server, NULL, NULL), data, 99) == 21);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    put(ends[0], 4);
}

FRAME void slow_read(void) {
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    struct timeval limit = {.tv_usec = 200000};
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
    double start = seconds_of(CLOCK_MONOTONIC);
    CHECK(read(ends[0], data, 1) == -1);
    printf("%f\n", seconds_of(CLOCK_MONOTONIC) - start);
}

// With the recorder stopped, so that the rings alone decide what is kept.
FRAME void flood(void) {
    int file = create("flooded");
    kill(getppid(), SIGSTOP);
    for (int round = 0; round < 5000; round++)
        CHECK(pwrite(file, data, 3, 0) == 3); // flood
    kill(getppid(), SIGCONT);
}

// Goes on until its input ends, which the test does once it has seen the name.
static void lasting(void) {
    int file = create("lasting");
    put(file, 42);
    CHECK(read(0, data, 1) == 0);
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)();
    } parts[] = {{"families", families}, {"names", names},     {"heir", heir},
                 {"crowd", crowd},       {"sockets", sockets}, {"slow", slow_read},
                 {"flood", flood},       {"lasting", lasting}};
    for (size_t index = 0; index < sizeof parts / sizeof *parts; index++)
        if (count > 1 && strcmp(arguments[1], parts[index].name) == 0)
            parts[index].run(arguments[0]);
}
