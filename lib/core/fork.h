/* The child of a fork has none of its parent's threads, so whatever waits for
 * one of those waits for ever. OpenCL drivers, GLib's thread pools and libvips
 * all do. */
#pragma once

#include <glib.h>

/* Stands for one such library. It is static, and starts as zeros. */
typedef struct
{
  gint first_user;
} PxlForkGuard;

/* Call this before each use of the library. FALSE in a process that was forked
 * after the first call. */
gboolean pxl_fork_guard_allows (PxlForkGuard *guard);
