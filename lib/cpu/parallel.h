/* Shares work out over GLib's thread pool. */
#pragma once

#include <glib.h>

typedef void (*PxlPartFunc) (gpointer data, guint part);

/* How many frames to work on at once, given the n-threads setting. */
guint pxl_parallel_crew_size (guint n_threads);

/* The most members that a team may have, given the n-threads setting. */
guint pxl_parallel_team_size (guint n_threads);

/* Into how many parts to cut work on @bytes of pixels, given the n-threads
 * setting. Small frames stay whole: waking a thread costs more than they do. */
guint pxl_parallel_parts (guint n_threads, gsize bytes);

/* Calls @func for 0..@n_parts - 1 and returns when all are done. The caller
 * works too, and takes over parts that no other thread has started. Parts are
 * started in order, so one may wait for those before it. */
void pxl_parallel_run (PxlPartFunc func, gpointer data, guint n_parts);
