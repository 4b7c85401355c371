#include "scale-space.h"

/* No band is made of a level with a shorter side than this. */
#define LEAST_SIDE 4

typedef struct
{
  gfloat *next;
  /* One row, with a sample more at either end. */
  gfloat *row;
} Memory;

/* The three levels of each octave take a quarter of those before, and a little
 * more where a side is odd. */
gsize
pxl_scale_space_count_floats (gint width, gint height)
{
  return 6 * ((gsize) width + 2) * ((gsize) height + 2) +
      (gsize) 3 * PXL_MAX_BANDS;
}

static PxlLevel
add_level (Memory *memory, PxlLevel level)
{
  level.values = memory->next;
  memory->next += (gsize) level.width * (gsize) level.height;
  return level;
}

/* By [1 2 1] across and down, which adds half a squared sample to the
 * variance. */
static void
blur_into (const PxlLevel *from, PxlLevel *to, gfloat *restrict row)
{
  gsize width = (gsize) from->width;

  for (gint y = 0; y < from->height; y++) {
    const gfloat *here = from->values + (gsize) y * width;
    const gfloat *above = y > 0 ? here - width : here,
                 *below = y + 1 < from->height ? here + width : here;
    gfloat *restrict out = to->values + (gsize) y * width;

    for (gsize x = 0; x < width; x++)
      row[x + 1] = above[x] + below[x] + 2 * here[x];
    row[0] = row[1];
    row[width + 1] = row[width];
    for (gsize x = 0; x < width; x++)
      out[x] = (row[x] + row[x + 2] + 2 * row[x + 1]) / 16;
  }
  to->variance = from->variance + 0.5 * from->step * from->step;
}

static PxlLevel
blur (Memory *memory, const PxlLevel *from)
{
  PxlLevel to = add_level (memory, *from);

  blur_into (from, &to, memory->row);
  return to;
}

/* What lies between the two passes takes memory that later levels will have. */
static PxlLevel
blur_twice (Memory *memory, const PxlLevel *from)
{
  PxlLevel to = add_level (memory, *from);
  Memory spare = *memory;
  PxlLevel between = blur (&spare, from);

  blur_into (&between, &to, memory->row);
  return to;
}

static PxlLevel
halve (Memory *memory, const PxlLevel *from)
{
  PxlLevel to = add_level (memory,
      (PxlLevel){ NULL, (from->width + 1) / 2, (from->height + 1) / 2,
          2 * from->step, from->variance });

  for (gint y = 0; y < to.height; y++)
    for (gint x = 0; x < to.width; x++)
      to.values[y * to.width + x] = from->values[2 * y * from->width + 2 * x];
  return to;
}

PxlScaleSpace
pxl_scale_space_make (gfloat *values, gint width, gint height)
{
  PxlScaleSpace space = { .image = { values, width, height, 1, 0 } };
  gfloat *row = values + (gsize) width * (gsize) height;
  Memory memory = { row + width + 2, row };
  PxlLevel first = blur (&memory, &space.image);

  while (space.n_bands < PXL_MAX_BANDS &&
      MIN (first.width, first.height) >= LEAST_SIDE) {
    PxlLevel second = blur (&memory, &first),
             third = blur_twice (&memory, &second);

    space.bands[space.n_bands++] = (PxlBand){ first, second };
    space.bands[space.n_bands++] = (PxlBand){ second, third };
    first = halve (&memory, &third);
  }
  return space;
}

gdouble
pxl_level_sample (const PxlLevel *level, gdouble x, gdouble y)
{
  gdouble across = CLAMP (x / level->step, 0, level->width - 1),
          down = CLAMP (y / level->step, 0, level->height - 1);
  gint left = (gint) across, top = (gint) down,
       right = MIN (left + 1, level->width - 1);
  const gfloat *upper = level->values + (gsize) top * (gsize) level->width;
  const gfloat *lower = top + 1 < level->height ? upper + level->width : upper;

  across -= left;
  down -= top;
  return (1 - down) * ((1 - across) * upper[left] + across * upper[right]) +
      down * ((1 - across) * lower[left] + across * lower[right]);
}

gdouble
pxl_band_sample (const PxlBand *band, gdouble x, gdouble y)
{
  return pxl_level_sample (&band->sharper, x, y) -
      pxl_level_sample (&band->softer, x, y);
}
