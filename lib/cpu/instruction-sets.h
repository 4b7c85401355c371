/* The loops that are compiled once for each instruction set, and which of those
 * sets this machine runs. */
#pragma once

#include "blobs/runs.h"
#include "colours.h"
#include "measure/cpu-loop.h"
#include "q8-loops.h"
#include "rows.h"
#include "stages/local-background/cpu-loops.h"
#include "stages/objects/cpu-loops.h"
#include "stages/yuv-to-rgb/cpu-loop.h"

#define PXL_MAX_INSTRUCTION_SETS 3

typedef struct
{
  const gchar *name;
  const PxlRowLoops *rows;
  const PxlRunLoops *runs;
  const PxlQ8Loops *q8;
  const PxlMeshLoops *mesh;
  PxlColourLoop *colours;
  PxlYuvLoop *yuv;
  const PxlSceneLoops *scene;
  PxlFitLoop *fit;
} PxlInstructionSet;

/* Fills @sets, fastest first, and returns how many there are. */
guint pxl_instruction_sets_list (
    PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS]);

PxlInstructionSet pxl_instruction_set_fastest (void);
