#include "delay_load.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void delay_load_bind(DelayedCall *call);

/* The search is global, as the dynamic linker's is, so that LD_PRELOAD still replaces a function.
 * Two threads may do this at once, since they find the same address. */
void delay_load_bind(DelayedCall *call) {
    const int callers_errno = errno;
    void *found =
        dlopen(call->library, RTLD_LAZY | RTLD_GLOBAL) ? dlsym(RTLD_DEFAULT, call->name) : NULL;
    if (!found) {
        /* The caller takes this for the library's own function, so no failure can be returned. */
        fprintf(stderr, "weft: this needs %s, which does not load (%s); install it\n",
                call->library, dlerror());
        _exit(1);
    }
    call->target = (void (*)(void))found;
    errno = callers_errno;
}

/* ASan guesses the extent of a late library's thread-local storage. A wrong guess crashes its leak
 * check, which reaches that storage through the dynamic linker's allocations anyway. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "intercept_tls_get_addr=0";
}

/* It keeps every register that may hold an argument, and leaves the stack as it found it. */
#ifdef __x86_64__
ASSEMBLY_FUNCTION("delay_load_trampoline", "endbr64\n"
                                           ".irp r, rax, rdi, rsi, rdx, rcx, r8, r9, r11\n"
                                           "push %\\r\n"
                                           ".endr\n"
                                           "sub $136, %rsp\n"
                                           ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
                                           "movups %xmm\\n, 16 * \\n(%rsp)\n"
                                           ".endr\n"
                                           "mov %r11, %rdi\n"
                                           "call delay_load_bind\n"
                                           ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
                                           "movups 16 * \\n(%rsp), %xmm\\n\n"
                                           ".endr\n"
                                           "add $136, %rsp\n"
                                           ".irp r, r11, r9, r8, rcx, rdx, rsi, rdi, rax\n"
                                           "pop %\\r\n"
                                           ".endr\n"
                                           "jmp *(%r11)");
#else
ASSEMBLY_FUNCTION("delay_load_trampoline", "hint 34\n"
                                           ".irp r, x0, x1, x2, x3, x4, x5, x6, x7, x8, x17, x30\n"
                                           "str \\r, [sp, -16]!\n"
                                           ".endr\n"
                                           ".irp r, q0, q1, q2, q3, q4, q5, q6, q7\n"
                                           "str \\r, [sp, -16]!\n"
                                           ".endr\n"
                                           "mov x0, x17\n"
                                           "bl delay_load_bind\n"
                                           ".irp r, q7, q6, q5, q4, q3, q2, q1, q0\n"
                                           "ldr \\r, [sp], 16\n"
                                           ".endr\n"
                                           ".irp r, x30, x17, x8, x7, x6, x5, x4, x3, x2, x1, x0\n"
                                           "ldr \\r, [sp], 16\n"
                                           ".endr\n"
                                           "ldr x16, [x17]\n"
                                           "br x16");
#endif
