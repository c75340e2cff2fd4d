/* Stubs that load a shared library at the first call into it. libvips and FFmpeg bring in some 150
 * libraries, and loading those that a command never uses would take most of a short run.
 *
 * tools/delay_load.py writes a DELAYED_CALL for each function that is wanted of them. The linker
 * then has no need of those libraries, and leaves them out. */
#ifndef WEFT_CLI_DELAY_LOAD_H
#define WEFT_CLI_DELAY_LOAD_H

/* A stub jumps to `target`, with the address of this record in a scratch register. */
typedef struct DelayedCall {
    void (*_Atomic target)(void);
    const char *library, *name;
} DelayedCall;

/* This is every call's first target. It replaces itself by the true one, and goes on to that. */
void delay_load_trampoline(void);

/* It stays hidden, since the libraries must not find a stub in place of their own function. */
#define ASSEMBLY_FUNCTION(name, body)                                                              \
    __asm__(".pushsection .text\n.balign 16\n.globl " name "\n.hidden " name "\n.type " name       \
            ", %function\n" name ":\n" body "\n.size " name ", . - " name "\n.popsection")

/* The first instruction marks a target of indirect branches, for processors that check those. */
#ifdef __x86_64__
#define STUB_BODY(record) "endbr64\nlea " record "(%rip), %r11\njmp *(%r11)"
#else
#define STUB_BODY(record)                                                                          \
    "hint 34\nadrp x17, " record "\nadd x17, x17, :lo12:" record "\nldar x16, [x17]\nbr x16"
#endif

#define DELAYED_CALL(library, name)                                                                \
    DelayedCall delayed_##name = {delay_load_trampoline, library, #name};                          \
    ASSEMBLY_FUNCTION(#name, STUB_BODY("delayed_" #name))

#endif
