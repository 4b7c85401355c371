/* Keeps LeakSanitizer off what libraries allocate before main(), such as GLib's
 * first table of quarks. Their stacks are too short for a suppression. */
#include <sanitizer/lsan_interface.h>

__attribute__ ((section (".preinit_array"),
    used)) static void (*const before_libraries) (void) = __lsan_disable;

__attribute__ ((constructor)) static void
after_libraries (void)
{
  __lsan_enable ();
}
