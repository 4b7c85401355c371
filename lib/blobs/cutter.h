/* Does split=true on a list's runs. Only the blobs that may have several peaks
 * go through the splitter. */
#pragma once

#include "split.h"

/* Working memory that is kept from frame to frame. It starts as zeros. */
typedef struct
{
  PxlSplitter splitter;
  PxlScratch summits, crests, points, noise, labels;
} PxlCutter;

/* A list that is not empty, and its @n_blobs blobs before they are split. */
typedef struct
{
  PxlLabelledRuns *list;
  const PxlBlobRules *rules;
  const PxlMeasures *measures;
  /* The blob of each label. */
  const guint *places;
  guint n_blobs;
  /* Room for one run for each point, with the list's runs at its end. */
  PxlPointRun *room;
} PxlCut;

void pxl_cutter_clear (PxlCutter *cutter);

/* Gives the list new runs, and one label below *@n_labels for each blob. The
 * labels are borrowed from @cutter. If no blob has several peaks, the list
 * stays as it is and *@n_labels is 0. FALSE for lack of memory. */
gboolean pxl_cutter_run (PxlCutter *cutter, const PxlCut *cut, guint *n_labels);
