#include "cpu-probes.h"

/* The frame has left the cache by now, so a tile's probes are asked for a while before
 * they are read. */
PXL_INLINE void
prefetch_probes (const PxlTilePixels *pixels, PxlResiduals residuals)
{
  const PxlView *view = pixels->view;
  guint32 left, top;

#define PREFETCH(x, y) \
  __builtin_prefetch (pxl_address (&view->rule, &view->frame, 0, x, y))
  PXL_UNROLL_ON_CPU
  for (guint i = 0; i < PXL_FLAT_PROBES; i++)
    if (view->rule.layout.max > 255 &&
        pxl_place_probe (
            pixels, PXL_LONE_PROBES, PXL_FIRST_FLAT_PROBE + i, &left, &top))
      PREFETCH (left, top);
  if (!pxl_may_have_ripples (pixels->mesh, residuals))
    return;
  PXL_UNROLL_ON_CPU
  PXL_FOR_PROBES (PXL_GRAIN_PROBES, 0, 1)
    for (guint row = y - 1; row <= y + 1; row++)
      PREFETCH (x, row);
#undef PREFETCH
}

PXL_INLINE void
move_to_column (PxlTilePixels *pixels, guint column)
{
  pixels->left = column == 0 ? 0 : pixels->left + pixels->width;
  pixels->width = pxl_tile_start (&pixels->mesh->x, column + 1) - pixels->left;
}

PXL_INLINE void
probe_tiles (const PxlRowInput *input, const PxlView *view, PxlMesh mesh,
    guint row, PxlProbedTiles all)
{
  const PxlRegion region = input->region;
  PxlTilePixels pixels = { &mesh, &region, view, input->mask,
    .top = pxl_tile_start (&mesh.y, row),
    .height = pxl_tile_length (&mesh.y, row) };
  guint first = row * mesh.x.n_tiles, end = first + mesh.x.n_tiles;

  for (guint i = first; i < end; i++) {
    move_to_column (&pixels, i - first);
    prefetch_probes (&pixels, all.residuals[i]);
  }
  for (guint i = first; i < end; i++) {
    move_to_column (&pixels, i - first);
    all.noise[i] =
        pxl_tile_noise (&mesh, &all.tiles[i], all.levels[i], all.residuals[i],
            pxl_probe_tile (&pixels, &all.tiles[i], all.residuals[i], 0, 1));
  }
}

static gboolean
is_plain_grey (const PxlRule *rule)
{
  return rule->layout.packing == PXL_PACKING_SAMPLES && !rule->layout.is_q8 &&
      !rule->layout.big_endian && rule->reduce == PXL_REDUCE_FIRST &&
      rule->difference == PXL_DIFFERENCE_NONE;
}

/* Grey frames get a copy of the loops in which most of the rule is constant. */
void
pxl_probe_tile_row (const PxlRowInput *input, const PxlMesh *mesh, guint row,
    const PxlProbedTiles *tiles)
{
  const PxlRule *rule = &input->view.rule;
  const PxlView grey = { .frame = input->view.frame,
    .rule = { .layout = { PXL_PACKING_SAMPLES, rule->layout.sample_bytes,
                  rule->layout.step_bytes, .shift = rule->layout.shift,
                  .max = rule->layout.max },
        .offset_bytes = { rule->offset_bytes[0] },
        .reduce = PXL_REDUCE_FIRST,
        .difference = PXL_DIFFERENCE_NONE } };

  if (is_plain_grey (rule))
    probe_tiles (input, &grey, *mesh, row, *tiles);
  else
    probe_tiles (input, &input->view, *mesh, row, *tiles);
}
