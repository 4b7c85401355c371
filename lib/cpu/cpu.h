/* The CPU back end. Its jobs are complete when they are returned. */
#pragma once

#include "core/engine.h"

/* The instruction sets that this machine runs, fastest first. The array ends
 * with NULL; free it, but not its strings. */
const gchar **pxl_cpu_list (void);

/* @wanted picks from pxl_cpu_list() as pxl_match_device() does, or is NULL. */
PxlEngine *pxl_cpu_engine_new (const gchar *wanted, GError **error);
