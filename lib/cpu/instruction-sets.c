#include "instruction-sets.h"

#define SET(name, build)                                                     \
  ((PxlInstructionSet){ name, &pxl_rows_##build, &pxl_runs_##build,          \
      &pxl_fine_loops_##build, &pxl_mesh_loops_##build, pxl_colours_##build, \
      pxl_yuv_loop_##build })

#if defined(__x86_64__)
static PxlX86Level
find_x86_level (void)
{
  if (!__builtin_cpu_supports ("avx2") || !__builtin_cpu_supports ("bmi") ||
      !__builtin_cpu_supports ("bmi2") || !__builtin_cpu_supports ("popcnt"))
    return PXL_X86_SSE2;
  if (!__builtin_cpu_supports ("avx512bw") ||
      !__builtin_cpu_supports ("avx512vl") ||
      !__builtin_cpu_supports ("avx512vbmi"))
    return PXL_X86_AVX2;
  return __builtin_cpu_supports ("avx512vbmi2") &&
          __builtin_cpu_supports ("avx512vnni")
      ? PXL_X86_VBMI2
      : PXL_X86_VBMI;
}

guint
pxl_instruction_sets_list_x86 (
    PxlX86Level level, PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS])
{
  guint n = 0;

  if (level == PXL_X86_VBMI2)
    sets[n++] = SET ("avx512", avx512);
  /* The AVX-512 loops need VBMI2, which Cannon Lake lacks. Pipelines may ask
   * for device=avx512 there all the same, so the name stands for AVX2. */
  if (level == PXL_X86_VBMI)
    sets[n++] = SET ("avx512", avx2);
  if (level >= PXL_X86_AVX2)
    sets[n++] = SET ("avx2", avx2);
  sets[n++] = SET ("sse2", baseline);
  return n;
}
#endif

guint
pxl_instruction_sets_list (PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS])
{
#if defined(__x86_64__)
  return pxl_instruction_sets_list_x86 (find_x86_level (), sets);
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
