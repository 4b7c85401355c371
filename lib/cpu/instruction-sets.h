/* The loops that are compiled once for each instruction set, and which of those
 * sets this machine runs. */
#pragma once

#include "blobs/runs.h"
#include "colours.h"
#include "fine-loops.h"
#include "rows.h"
#include "stages/local-background/cpu-loops.h"
#include "stages/yuv-to-rgb/cpu-loop.h"

#define PXL_MAX_INSTRUCTION_SETS 3

typedef struct
{
  const gchar *name;
  const PxlRowLoops *rows;
  const PxlRunLoops *runs;
  const PxlFineLoops *fine;
  const PxlMeshLoops *mesh;
  PxlColourLoop *colours;
  PxlYuvLoop *yuv;
} PxlInstructionSet;

/* Fills @sets, fastest first, and returns how many there are. */
guint pxl_instruction_sets_list (
    PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS]);

PxlInstructionSet pxl_instruction_set_fastest (void);

#if defined(__x86_64__)
/* What an x86 processor has. Each level includes those before it, and the last
 * two are extensions of AVX-512. VNNI came with VBMI2, and counts with it. */
typedef enum
{
  PXL_X86_SSE2,
  PXL_X86_AVX2,
  PXL_X86_VBMI,
  PXL_X86_VBMI2,
} PxlX86Level;

/* The same list for a processor of any @level. */
guint pxl_instruction_sets_list_x86 (
    PxlX86Level level, PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS]);
#endif
