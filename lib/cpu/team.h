/* Threads for work that has several short steps in a row, each of which needs all
 * of the one before.
 *
 * Waking a thread takes longer than such a step, so the helpers stay awake for a
 * moment after each. A helper also prefers the same items in each step, which are
 * then still in its cache. */
#pragma once

#include <glib.h>

#define PXL_MAX_TEAM_SIZE 12u

typedef struct PxlTeam PxlTeam;

/* Works on the items from @first to before @end. */
typedef void (*PxlBlockFunc) (gpointer data, guint first, guint end);

/* @size counts the caller. The team is smaller if no thread can be started. */
PxlTeam *pxl_team_new (guint size);
void pxl_team_free (PxlTeam *team);

/* Calls @func for each block of @n_items, and returns when all are done. Blocks
 * start at multiples of @block_items, whatever the team's size. With a @team of
 * NULL the caller does them all. Only one thread at a time may call it. */
void pxl_team_share (PxlTeam *team, PxlBlockFunc func, gpointer data,
    guint n_items, guint block_items);
