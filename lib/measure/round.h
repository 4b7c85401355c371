/* One round of fits. All its tasks start from the field as it stands, and run at
 * once. */
#pragma once

#include "groups.h"

typedef struct
{
  PxlField *field;
  PxlBoxGrid *grid;
  /* The PxlGroups that it was begun for. */
  GArray *groups;
  /* The PxlFitTasks, their PxlFitSpots, and for each of those its index in the
   * field. */
  GArray *tasks, *spots, *indices;
} PxlRound;

/* For the groups of the @wanted spots, as in pxl_groups_make(). */
PxlRound pxl_round_begin (
    PxlField *field, const GArray *wanted, guint most_members);
void pxl_round_clear (PxlRound *round);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PxlRound, pxl_round_clear)

static inline const PxlGroup *
pxl_round_group (const PxlRound *round, guint index)
{
  return &g_array_index (round->groups, PxlGroup, index);
}

/* These three are valid until the next task is added. The last two start with
 * the free spots, in the order of their group. */
static inline PxlFitTask *
pxl_round_task (const PxlRound *round, guint index)
{
  return &g_array_index (round->tasks, PxlFitTask, index);
}

static inline PxlFitSpot *
pxl_round_spots (const PxlRound *round, const PxlFitTask *task)
{
  return &g_array_index (round->spots, PxlFitSpot, task->first);
}

static inline guint *
pxl_round_indices (const PxlRound *round, const PxlFitTask *task)
{
  return &g_array_index (round->indices, guint, task->first);
}

/* Adds the fit of @group, with a task's @flags. A member may be in it twice. */
PxlFitTask *pxl_round_add (
    PxlRound *round, const PxlGroup *group, guint32 flags);

gboolean pxl_round_run (PxlRound *round, GError **error);

/* Copies what @task has found to the field. Then call pxl_round_find_stale()
 * for it, once all tasks have been copied. */
void pxl_round_accept (PxlRound *round, const PxlFitTask *task);

/* Marks its spots as stale if their neighbours' light is no longer what it took
 * out. */
void pxl_round_find_stale (PxlRound *round, const PxlFitTask *task);
