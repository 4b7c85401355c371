/* The third kernel adds each run to its blob's PxlBlobSums. */
#include "label.cl"

/* Define NARROW_ATOMICS to do without 64-bit atomics. Then whoever makes the
 * lower word wrap around adds the carry. Nothing reads a sum before the kernel
 * has ended, so the two words need not change together. */
#if defined(cl_khr_int64_base_atomics) && !defined(NARROW_ATOMICS)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

PXL_INLINE void
add_shared (global ulong *sum, ulong term)
{
  if (term)
    atom_add (sum, term);
}
#else
PXL_INLINE void
add_shared (global ulong *sum, ulong term)
{
  global uint *words = (global uint *) sum;
  uint low = (uint) term, high = (uint) (term >> 32);

  if (low && atomic_add (&words[0], low) > ~low)
    high++;
  if (high)
    atomic_add (&words[1], high);
}
#endif

/* Splitting may cut a run into parts of different blobs. */
PXL_INLINE bool
continues_part (const Work *work, uint i)
{
  return continues_run (work, i) &&
      (!work->params->rules.split || work->slots[i] == work->slots[i - 1]);
}

PXL_INLINE void
offer_peak (const Work *work, global uint *peak_index, uint point)
{
  uint holder = load_shared (peak_index);

  while (holder < work->n_points && outranks (work, point, holder)) {
    uint seen = atomic_cmpxchg (peak_index, holder, point);

    holder = seen == holder ? point : seen;
  }
}

KERNEL (GROUP_SIZE)
measure_runs (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;

  FOR_EACH_POINT (i) {
    uint position = POSITION (i), root, peak = i, next = i;
    PxlWide terms[PXL_N_MOMENTS];
    PxlRunSums run = { 0, 0, 0 };
    global PxlBlobSums *blob;
    ulong sum = 0;

    if (!is_in_frame (work, position) || continues_part (work, i))
      continue;
    root = params.rules.split ? i : find_root (work->parents, i);
    blob = &work->sums[min (work->slots[root], params.max_slots - 1)];
    if (params.weightless_only && blob->weight > 0)
      continue;
    do {
      pxl_run_add_point (&run, next - i,
          params.weightless_only
              ? 1
              : pxl_weight (&work->measures, VALUE (next), NOISE (next)));
      sum += pxl_measure (work->measures.strength, VALUE (next));
      peak = outranks (work, next, peak) ? next : peak;
    } while (continues_part (work, ++next));

    pxl_run_moments (&run, position,
        params.rules.split ? blob->first : POSITION (root), terms);
    PXL_UNROLL
    for (uint m = 0; m < PXL_N_MOMENTS; m++) {
      add_shared ((global ulong *) &blob->lows[m], (ulong) terms[m].low);
      add_shared ((global ulong *) &blob->highs[m], (ulong) terms[m].high);
    }
    if (params.weightless_only)
      continue;
    add_shared (&blob->sum, sum);
    add_shared (&blob->weight, run.w);
    atomic_add (&blob->area, next - i);
    atomic_max (&blob->not_left, ~PXL_X_OF (position));
    atomic_max (&blob->right, PXL_X_OF (position) + (next - i));
    atomic_max (&blob->last_row, PXL_Y_OF (position));
    offer_peak (work, &blob->peak_index, peak);
  }
}
