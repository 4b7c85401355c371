/* What the process holds, for the benchmark and the soak. */
#pragma once

#include <glib.h>
#include <malloc.h>

/* In use by malloc's callers, whatever malloc itself keeps. */
static inline gdouble
heap_kib (void)
{
  struct mallinfo2 info = mallinfo2 ();

  return (gdouble) (info.uordblks + info.hblkhd) / 1024;
}
