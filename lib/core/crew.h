/* Threads that work through a stream's frames behind it. They take the items in
 * the order given, so a crew of one also finishes them in that order. */
#pragma once

#include <glib.h>

/* Besides one frame for each thread, so many may wait. That evens out frames which
 * take longer than others. */
#define PXL_WAITING_FRAMES 4u

typedef struct PxlCrew PxlCrew;

/* @work is called with each item and @data. No thread is started yet. */
PxlCrew *pxl_crew_new (GFunc work, gpointer data);

/* Waits for all items first. */
void pxl_crew_free (PxlCrew *crew);

/* Hands @item to one of @n_threads. It first waits until fewer than @most_items
 * are unfinished, which bounds the memory of a stream that outruns its crew. If
 * no thread can be started, it does the work itself. Only one thread at a time
 * may give. */
void pxl_crew_give (
    PxlCrew *crew, gpointer item, guint n_threads, guint most_items);

gboolean pxl_crew_is_idle (PxlCrew *crew);
void pxl_crew_wait (PxlCrew *crew);
