// A Vulkan driver that is lavapipe with faults on demand.
//
// A dispatch misbehaves according to its number of work groups (see `dispatch`), and these variables apply:
//   FAULTY_FAMILY   claim to be SwiftShader
//   FAULTY_IDLE     drop every dispatch
//   FAULTY_CRASH    crash in every dispatch
//   FAULTY_EVERY    drop every Nth dispatch of a process
//   FAULTY_BROKEN   crash on loading, if the file of this name exists; a crash in a dispatch creates it
//   FAULTY_HARDWARE claim to be a discrete GPU
//   FAULTY_WORK     append this library's name to this file on each dispatch
//   FAULTY_PIDS     append the process ID to this file on loading, and `hanging` on a hang
// While the file `dead` exists, every dispatch is dropped, and while `stalled` does, one of STALL groups hangs.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CRASH = 101, HANG, LOSE_DEVICE, CHATTER, FLAKE, DIE, STALL };
enum { DRIVER_PROPERTIES = 1000196000, DRIVER_ID_SWIFTSHADER = 10, DISCRETE_GPU = 2, ERROR_DEVICE_LOST = -4 };

struct chain { int32_t type; struct chain *next; int32_t first_member; };
typedef void *(*lookup)(void *, const char *);

static void *lavapipe;
static lookup real_device_lookup;
static void (*real_dispatch)(void *, uint32_t, uint32_t, uint32_t);
static int32_t (*real_submit)(void *, uint32_t, const void *, uint64_t);
static void (*real_properties)(void *, struct chain *);
static void (*real_core_properties)(void *, int32_t *);
static int lost;

static void append(const char *variable, const char *format) {
    FILE *file = getenv(variable) ? fopen(getenv(variable), "a") : NULL;
    if (file) {
        fprintf(file, format, getpid());
        fclose(file);
    }
}

static void dispatch(void *commands, uint32_t x, uint32_t y, uint32_t z) {
    Dl_info self;
    dladdr((void *)dispatch, &self);
    append("FAULTY_WORK", strrchr(self.dli_fname, '/'));
    switch (getenv("FAULTY_CRASH") ? CRASH : x) {
    case FLAKE:
        // Every other one is dropped, starting with the first.
        if (unlink("flaked")) return (void)close(creat("flaked", 0666));
        break;
    case DIE:
        close(creat("dead", 0666));
        lost = 1;
        break;
    case CRASH:
        append("FAULTY_BROKEN", "%d");
        fputs("the driver's last words\n", stderr);
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
        break;
    case STALL:
        if (access("stalled", F_OK)) break;
        // fall through
    case HANG:
        append("FAULTY_PIDS", "hanging %d\n");
        for (;;) pause();
    case LOSE_DEVICE:
        lost = 1;
        break;
    case CHATTER:
        for (int line = 0; line < 20000; line++) fprintf(line % 2 ? stdout : stderr, "{\"Done\":%c\xff\n", 0);
        fflush(stdout);
        getchar();
        break;
    }
    static int count;
    if (getenv("FAULTY_EVERY") && ++count % atoi(getenv("FAULTY_EVERY")) == 0) return;
    if (!getenv("FAULTY_IDLE") && access("dead", F_OK)) real_dispatch(commands, x, y, z);
}

static int32_t submit(void *queue, uint32_t count, const void *submits, uint64_t fence) {
    return lost ? ERROR_DEVICE_LOST : real_submit(queue, count, submits, fence);
}

static void properties(void *device, struct chain *chain) {
    real_properties(device, chain);
    for (; chain && getenv("FAULTY_FAMILY"); chain = chain->next)
        if (chain->type == DRIVER_PROPERTIES) chain->first_member = DRIVER_ID_SWIFTSHADER;
}

static void core_properties(void *device, int32_t *members) {
    real_core_properties(device, members);
    if (getenv("FAULTY_HARDWARE")) members[4] = DISCRETE_GPU;
}

static void *device_lookup(void *device, const char *name);

static void *intercept(void *real, const char *name) {
#define INTERCEPT(wanted, ours) if (real && !strcmp(name, wanted)) return real_##ours = real, (void *)ours
    INTERCEPT("vkGetDeviceProcAddr", device_lookup);
    INTERCEPT("vkCmdDispatch", dispatch);
    INTERCEPT("vkQueueSubmit", submit);
    INTERCEPT("vkGetPhysicalDeviceProperties2", properties);
    INTERCEPT("vkGetPhysicalDeviceProperties", core_properties);
    return real;
}

static void *device_lookup(void *device, const char *name) {
    return intercept(real_device_lookup(device, name), name);
}

int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    if (getenv("FAULTY_BROKEN") && !access(getenv("FAULTY_BROKEN"), F_OK)) abort();
    append("FAULTY_PIDS", "%d\n");
    if (!(lavapipe = dlopen("libvulkan_lvp.so", RTLD_NOW))) abort();
    if (*version > 5) *version = 5;
    return ((int32_t (*)(uint32_t *))dlsym(lavapipe, __func__))(version);
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    return intercept(((lookup)dlsym(lavapipe, __func__))(instance, name), name);
}

void *vk_icdGetPhysicalDeviceProcAddr(void *instance, const char *name) {
    return intercept(((lookup)dlsym(lavapipe, __func__))(instance, name), name);
}
