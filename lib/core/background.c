#include "background.h"

#include <math.h>

#include "error.h"

static gsize
count_nodes (const PxlBackgroundHead *head)
{
  const PxlRegion *region = &head->region;

  if (head->mesh.x.n_tiles > 0)
    return (gsize) head->mesh.x.n_tiles * head->mesh.y.n_tiles;
  return (gsize) (region->right - region->left) *
      (region->bottom - region->top);
}

gsize
pxl_background_map_bytes (const PxlBackgroundHead *head)
{
  return sizeof (PxlBackgroundMap) +
      count_nodes (head) * sizeof (PxlBackgroundNode);
}

static void
blank_out_masked (PxlBackgroundMap *map, const guint32 *mask)
{
  const PxlRegion *region = &map->head.region;
  PxlBackgroundNode *node = map->nodes;

  for (guint y = region->top; y < region->bottom; y++)
    for (guint x = region->left; x < region->right; x++, node++)
      if (!pxl_is_unmasked (region, mask, x, y))
        node->level = PXL_NO_SAMPLE;
}

PxlBackgroundMap *
pxl_background_map_read (
    const PxlBackgroundSource *source, GBytes *mask, GError **error)
{
  g_autofree PxlBackgroundMap *map =
      g_try_malloc (pxl_background_map_bytes (&source->head));

  if (!map) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
        "Out of memory for a copy of the background. Use smaller frames.");
    return NULL;
  }
  map->head = source->head;
  if (!source->read (source, map->nodes, error))
    return NULL;
  if (mask)
    blank_out_masked (map, g_bytes_get_data (mask, NULL));
  return g_steal_pointer (&map);
}

void
pxl_background_copy_mesh (const PxlBackgroundHead *head, const PxlTile *tiles,
    const gint32 *levels, const gint32 *noise, PxlBackgroundNode *nodes)
{
  for (guint node = 0; node < count_nodes (head); node++) {
    gboolean has_samples = tiles[node].count > 0;

    for (guint i = 0; i < 9 && !has_samples; i++)
      has_samples = pxl_sampled_neighbour (&head->mesh, tiles, node, i) >= 0;
    nodes[node] =
        (PxlBackgroundNode){ has_samples ? levels[node] : PXL_NO_SAMPLE,
          head->has_noise ? noise[node] : 0 };
  }
}

gboolean
pxl_background_map_expand (
    const PxlBackgroundMap *map, gboolean of_noise, gdouble *pixels)
{
  const PxlBackgroundHead *head = &map->head;
  const PxlRegion *region = &head->region;
  gsize width = region->right - region->left;
  gboolean is_mesh = head->mesh.x.n_tiles > 0;
  g_autofree PxlBlend *across = g_new0 (PxlBlend, width);

  if (of_noise && !head->has_noise)
    return FALSE;
  for (gsize i = 0; i < (gsize) head->width * head->height; i++)
    pixels[i] = NAN;
  for (guint x = 0; is_mesh && x < width; x++)
    across[x] = pxl_blend_at (&head->mesh.x, x);
  for (guint y = 0; y < region->bottom - region->top; y++) {
    gdouble *row =
        pixels + (gsize) (region->top + y) * head->width + region->left;
    PxlBlend down = is_mesh ? pxl_blend_at (&head->mesh.y, y) : (PxlBlend){ 0 };

    for (gsize x = 0; x < width; x++) {
      PxlBackgroundNode node = is_mesh
          ? pxl_background_between (map, across[x], down)
          : map->nodes[y * width + x];

      if (node.level != PXL_NO_SAMPLE)
        row[x] = of_noise ? node.noise * head->unit / head->noise_left
                          : head->offset + node.level * head->unit;
    }
  }
  return TRUE;
}
