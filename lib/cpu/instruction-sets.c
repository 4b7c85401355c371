#include "instruction-sets.h"

#define SET(name, build)                                                   \
  ((PxlInstructionSet){ name, &pxl_rows_##build, &pxl_runs_##build,        \
      &pxl_q8_loops_##build, &pxl_mesh_loops_##build, pxl_colours_##build, \
      pxl_yuv_loop_##build, &pxl_scene_loops_##build, pxl_fit_loop_##build })

#ifdef HAVE_AVX
#define HAS(feature) __builtin_cpu_supports (feature)

static guint
list_x86 (PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS])
{
  gboolean has_avx2 =
      HAS ("avx2") && HAS ("bmi") && HAS ("bmi2") && HAS ("popcnt");
  guint n = 0;

  if (has_avx2 && HAS ("avx512bw") && HAS ("avx512vl") && HAS ("avx512vbmi") &&
      HAS ("avx512vbmi2"))
    sets[n++] = SET ("avx512", avx512);
  if (has_avx2)
    sets[n++] = SET ("avx2", avx2);
  sets[n++] = SET ("sse2", baseline);
  return n;
}
#endif

guint
pxl_instruction_sets_list (PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS])
{
#if defined(HAVE_AVX)
  return list_x86 (sets);
#elif defined(__x86_64__)
  sets[0] = SET ("sse2", baseline);
  return 1;
#elif defined(__aarch64__)
  sets[0] = SET ("neon", baseline);
  return 1;
#else
  sets[0] = SET ("generic", baseline);
  return 1;
#endif
}

PxlInstructionSet
pxl_instruction_set_fastest (void)
{
  PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS];

  pxl_instruction_sets_list (sets);
  return sets[0];
}
