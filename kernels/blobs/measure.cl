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

/* The points from @start on that lie in one run and one blob. */
PXL_INLINE uint
count_part (const Work *work, uint start)
{
  uint n_in_run = popcount (rest_of_run (work, start)), n = 1;

  if (!work->params->rules.split)
    return n_in_run;
  while (n < n_in_run && work->slots[start + n] == work->slots[start])
    n++;
  return n;
}

typedef struct
{
  PxlRunSums weights;
  ulong sum;
  /* The strongest point, ties to the earlier one. */
  uint peak;
} PartSums;

/* Beyond the part's @n points this reads its last again, and adds nothing. */
PXL_INLINE PartSums
add_up_part (const Work *work, uint start, uint n)
{
  PartSums part = { { 0, 0, 0 }, 0, start };
  uint strongest = 0;

  for (uint first = 0; first < n; first += LOADS_IN_FLIGHT) {
    int values[LOADS_IN_FLIGHT];
    uint weights[LOADS_IN_FLIGHT];

    PXL_UNROLL
    for (uint i = 0; i < LOADS_IN_FLIGHT; i++)
      values[i] = VALUE (start + min (first + i, n - 1));
    PXL_UNROLL
    for (uint i = 0; i < LOADS_IN_FLIGHT; i++)
      weights[i] = work->params->weightless_only
          ? 1
          : pxl_weight (&work->measures, values[i],
                NOISE (start + min (first + i, n - 1)));
    PXL_UNROLL
    for (uint i = 0; i < LOADS_IN_FLIGHT; i++) {
      bool counts = first + i < n;
      uint strength =
          counts ? pxl_measure (work->measures.strength, values[i]) : 0;

      pxl_run_add_point (&part.weights, first + i, counts ? weights[i] : 0);
      part.sum += strength;
      part.peak = strength > strongest ? start + first + i : part.peak;
      strongest = max (strength, strongest);
    }
  }
  return part;
}

KERNEL (GROUP_SIZE)
measure_runs (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;

  FOR_EACH_POINT (i) {
    uint position = POSITION (i), n, root, slot;
    PxlWide terms[PXL_N_MOMENTS];
    global PxlBlobSums *blob;
    global PxlSortKey *key;
    PartSums part;

    if (!is_in_frame (work, position) || continues_part (work, i))
      continue;
    n = count_part (work, i);
    /* This comes before the search for the root, since a GPU's items leave that
     * at different times and then no longer share their instructions. */
    part = add_up_part (work, i, n);
    root = params.rules.split ? i : find_root (work->parents, i);
    slot = min (work->slots[root], params.max_slots - 1);
    blob = &work->sums[slot];
    key = &work->keys[slot];
    if (params.weightless_only && blob->weight > 0)
      continue;

    pxl_run_moments (&part.weights, position,
        params.rules.split ? key->first : POSITION (root), terms);
    PXL_UNROLL
    for (uint m = 0; m < PXL_N_MOMENTS; m++) {
      add_shared ((global ulong *) &blob->lows[m], (ulong) terms[m].low);
      add_shared ((global ulong *) &blob->highs[m], (ulong) terms[m].high);
    }
    if (params.weightless_only)
      continue;
    add_shared (&key->sum, part.sum);
    add_shared (&blob->weight, part.weights.w);
    atomic_add (&key->area, n);
    atomic_max (&blob->not_left, ~PXL_X_OF (position));
    atomic_max (&blob->right, PXL_X_OF (position) + n);
    atomic_max (&blob->last_row, PXL_Y_OF (position));
    offer_peak (work, &blob->peak_index, part.peak);
  }
}
