/* The native back end. Its jobs are complete when they are returned. */
#pragma once

#include "selector.h"

/* The instruction sets that this machine runs, fastest first. NULL-terminated;
 * free the array only. */
const gchar **pxl_cpu_list (void);

/* @wanted picks from pxl_cpu_list() as pxl_match_device() does, or is NULL. */
PxlSelector *pxl_cpu_selector_new (const gchar *wanted, GError **error);
