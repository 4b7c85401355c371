/* What detect=objects remembers of a scene, for the CPU and for OpenCL.
 *
 * The region is cut into square cells, a few hundred across whatever the size
 * of the frame, and the cells into zones. All work but reading the pixels and
 * drawing the outline is done on those. Each step below is one function for a
 * cell or a zone, and never reads what the same step writes for another one. So
 * they can run in any order, and the back ends agree exactly.
 *
 *   cells.h     each cell's colour, for deep grey through stretch.h
 *   light.h     how the light has changed in each zone
 *   judge.h     whether the cell shows its background, a shadow or an object
 *   upheaval.h  whether the frame is believed, or the scene is a new one
 *   cover.h     the vote of its neighbours
 *   ghosts.h    whether what lies still there has come or has gone
 *   learn.h     the background takes the frame in
 *   outline.h   the pixels that are selected */
#ifndef PXL_SCENE_H
#define PXL_SCENE_H

#include "../common/window.h"
#include "../common/yuv.h"

/* The side of a zone, in cells. */
#define PXL_ZONE_CELLS 16
/* How many of them an OpenCL work-group takes. */
#define PXL_ZONES_PER_GROUP 8
#define PXL_N_MODES 3
/* The brightness of white in any format, and a step, which is a code value of 8
 * bits. */
#define PXL_STEP 4096
#define PXL_WHITE (255 * PXL_STEP)
/* A gain of 1. */
#define PXL_SAME_LIGHT 1024

/* Brightness, and the two differences of colour, which are 0 for grey. */
typedef struct
{
  gint32 y, u, v;
} PxlCellColour;

/* One way in which a cell's background looks. Leaves and water have several. */
typedef struct
{
  PxlCellColour colour;
  /* The mean absolute deviations of y, and of u and v together. */
  gint32 brightness_spread, colour_spread;
  /* How often it has been seen of late. */
  gint32 weight;
} PxlMode;

/* What a cell remembers while it is hidden. */
typedef struct
{
  /* Its colour when it last changed much. */
  PxlCellColour anchor;
  /* The frames since then, up to the type's limit. */
  guint16 n_still;
  /* Above 0 if it is rather of an object than of a ghost. */
  gint8 belief;
} PxlCellPast;

typedef enum
{
  PXL_CELL_BACKGROUND,
  PXL_CELL_SHADOW,
  PXL_CELL_OBJECT,
} PxlCellKind;

typedef struct
{
  /* The gain that its own cells show, or 0 if too few of them can tell. */
  gint32 own_gain;
  /* The gain of its surroundings, that which its background takes on, and the range that
 * its cells may have. */
  gint32 gain, lasting_gain, least_gain, most_gain;
  /* Over how many shaded zones it is joined to an object that could cast their
   * shadow, up to PXL_NO_CASTER. The second is the new value, until all zones
 * have read the old one. */
  gint32 to_caster, next_to_caster;
  guint32 is_by_large_object;
  /* The range of its levels, for deep grey. */
  gint32 darkest, brightest;
} PxlZone;

/* How many of a zone's cells are like deep shadow, and how many differ from their
 * background and are like no shadow. */
typedef struct
{
  guint32 n_shaded, n_solid;
} PxlZoneTally;

/* What holds for the whole scene. */
typedef struct
{
  /* The frames since the background was started, up to a limit. */
  gint32 age;
  /* The spread that it was started with, in steps. */
  gint32 first_spread;
  /* So many changed cells are put down to objects that came in the usual way. */
  guint32 n_explained;
  guint32 was_passed_over;
  /* For how many frames nearly all cells have differed. */
  guint32 n_flooded;
  /* That of the params, for a stretched scene too. */
  gint32 least_contrast;
} PxlSceneState;

/* The level that is taken for black, and in 1/65536 the brightness for each level
 * above that. */
typedef struct
{
  gint32 black, scale;
} PxlLevelWindow;

/* The numbers of one frame. The host works them out. */
typedef struct
{
  /* The cells start at the region's corner. */
  gint32 cell_size, columns, rows, zone_columns, zone_rows;
  /* How many cells are unmasked, and how many an upheaval is a share of. */
  guint32 n_unmasked, n_in_view;
  /* It counts the frames, and is 0 for the first. */
  guint32 frame;
  /* One code value, as a brightness. */
  gint32 code_value;
  /* The scene may fill only a small part of the format's range. Real numbers
   * have no such range at all. */
  guint32 is_deep_grey, has_any_range;
  /* In 1/256. Differences count for this much. */
  gint32 sensitivity;
  /* The least difference of brightness that counts, or -1 to follow the light. */
  gint32 least_contrast;
  /* A PxlCompare: above, below, or outside for both. */
  guint32 compare;
  /* What lies still for so many frames becomes background. 0 is never. */
  guint32 patience;
} PxlSceneParams;

/* Every second cell of every second row is a probe of the light. */
#define PXL_PROBES_ACROSS (PXL_ZONE_CELLS / 2)
#define PXL_ZONE_PROBES (PXL_PROBES_ACROSS * PXL_PROBES_ACROSS)

/* The arrays of cells and of zones lie row by row. */
typedef struct
{
  PXL_GLOBAL PxlSceneState *state;
  /* How many cells of this frame differ from their background. */
  PXL_GLOBAL guint32 *n_changed;
  /* These and the levels are for deep grey: see stretch.h. */
  PXL_GLOBAL PxlLevelWindow *window, *next_window;
  PXL_GLOBAL gint32 *levels;
  PXL_GLOBAL PxlZone *zones;
  PXL_GLOBAL PxlZoneTally *tallies;
  /* Each number of a colour or a mode has an array of its own, which suits
   * vectors and a GPU's loads. They lie @plane numbers apart. A cell's modes come
   * in the order of their weights. */
  PXL_GLOBAL gint32 *colours, *modes;
  gint32 plane;
  PXL_GLOBAL PxlCellPast *pasts;
  /* For each zone, the gain of each of its probes, or 0. */
  PXL_GLOBAL guint16 *probes;
  /* From 0 to 255: how surely each cell is of an object, by itself and by the
   * votes of its neighbours. */
  PXL_GLOBAL guint8 *votes, *covers;
  /* Whether the mask leaves out any of a cell's pixels. */
  PXL_GLOBAL guint8 *is_masked;
  /* For how many frames an object has hidden the cell, up to 255. */
  PXL_GLOBAL guint8 *n_hidden;
  /* A PxlCellKind. */
  PXL_GLOBAL guint8 *kinds;
  /* For a cell that is not of the background: how many cells the object had
   * come when it reached this one, up to 255. */
  PXL_GLOBAL guint8 *journeys;
  /* The new one of each cell that is not of the background. */
  PXL_GLOBAL gint8 *beliefs;
} PxlScene;

#define PXL_MODE_PLANES 6

/* The padding keeps the arrays from all falling on the same lines of a cache. */
PXL_INLINE gint32
pxl_scene_plane (const PxlSceneParams *params)
{
  return (params->columns * params->rows + 1023) / 1024 * 1024 + 96;
}

/* Each array's size is a multiple of the next one's alignment. */
#define PXL_SCENE_FIXED_BYTES \
  (sizeof (PxlSceneState) + sizeof (guint32) + 2 * sizeof (PxlLevelWindow))
#define PXL_SCENE_CELL_BYTES                                 \
  (PXL_N_MODES * sizeof (PxlMode) + sizeof (PxlCellColour) + \
      sizeof (PxlCellPast) + sizeof (gint32) + 7)
#define PXL_SCENE_ZONE_BYTES                  \
  (sizeof (PxlZone) + sizeof (PxlZoneTally) + \
      PXL_ZONE_PROBES * sizeof (guint16))

PXL_INLINE PxlScene
pxl_scene_at (const PxlSceneParams *params, PXL_GLOBAL void *memory)
{
  gint32 plane = pxl_scene_plane (params),
         n_zones = params->zone_columns * params->zone_rows;
  PxlScene scene;

  scene.plane = plane;
  scene.colours = (PXL_GLOBAL gint32 *) memory;
  scene.modes = scene.colours + 3 * plane;
  scene.levels = scene.modes + PXL_N_MODES * PXL_MODE_PLANES * plane;
  scene.pasts = (PXL_GLOBAL PxlCellPast *) (scene.levels + plane);
  scene.votes = (PXL_GLOBAL guint8 *) (scene.pasts + plane);
  scene.covers = scene.votes + plane;
  scene.is_masked = scene.covers + plane;
  scene.n_hidden = scene.is_masked + plane;
  scene.kinds = scene.n_hidden + plane;
  scene.journeys = scene.kinds + plane;
  scene.beliefs = (PXL_GLOBAL gint8 *) (scene.journeys + plane);
  scene.probes = (PXL_GLOBAL guint16 *) (scene.beliefs + plane);
  scene.zones =
      (PXL_GLOBAL PxlZone *) (scene.probes + n_zones * PXL_ZONE_PROBES);
  scene.tallies = (PXL_GLOBAL PxlZoneTally *) (scene.zones + n_zones);
  scene.state = (PXL_GLOBAL PxlSceneState *) (scene.tallies + n_zones);
  scene.n_changed = (PXL_GLOBAL guint32 *) (scene.state + 1);
  scene.window = (PXL_GLOBAL PxlLevelWindow *) (scene.n_changed + 1);
  scene.next_window = scene.window + 1;
  return scene;
}

PXL_INLINE PxlCellColour
pxl_load_colour (const PxlScene *scene, PXL_GLOBAL const gint32 *at)
{
  PxlCellColour colour = { at[0], at[scene->plane],
    at[2 * (gint64) scene->plane] };

  return colour;
}

PXL_INLINE void
pxl_save_colour (
    const PxlScene *scene, PXL_GLOBAL gint32 *at, PxlCellColour colour)
{
  at[0] = colour.y;
  at[scene->plane] = colour.u;
  at[2 * (gint64) scene->plane] = colour.v;
}

PXL_INLINE PxlCellColour
pxl_get_colour (const PxlScene *scene, gint32 cell)
{
  return pxl_load_colour (scene, scene->colours + cell);
}

PXL_INLINE PxlMode
pxl_get_mode (const PxlScene *scene, gint32 k, gint32 cell)
{
  gint64 plane = scene->plane;
  PXL_GLOBAL const gint32 *at =
      scene->modes + plane * PXL_MODE_PLANES * k + cell;
  PxlMode mode = { pxl_load_colour (scene, at), at[3 * plane], at[4 * plane],
    at[5 * plane] };

  return mode;
}

PXL_INLINE void
pxl_set_mode (const PxlScene *scene, gint32 k, gint32 cell, PxlMode mode)
{
  gint64 plane = scene->plane;
  PXL_GLOBAL gint32 *at = scene->modes + plane * PXL_MODE_PLANES * k + cell;

  pxl_save_colour (scene, at, mode.colour);
  at[3 * plane] = mode.brightness_spread;
  at[4 * plane] = mode.colour_spread;
  at[5 * plane] = mode.weight;
}

PXL_INLINE gint32
pxl_zone_of (const PxlSceneParams *params, gint32 x, gint32 y)
{
  return y / PXL_ZONE_CELLS * params->zone_columns + x / PXL_ZONE_CELLS;
}

/* By the matrix of JPEG. */
PXL_INLINE PxlCellColour
pxl_colour_of_rgb (gint32 red, gint32 green, gint32 blue)
{
  gint32 y = (77 * red + 150 * green + 29 * blue) >> 8;
  PxlCellColour colour = { y, (blue - y) * 144 >> 8, (red - y) * 183 >> 8 };

  return colour;
}

PXL_INLINE gint32
pxl_colour_distance (PxlCellColour a, PxlCellColour b)
{
  return pxl_distance (a.u, b.u) + pxl_distance (a.v, b.v);
}

PXL_INLINE gint32
pxl_contrast (PxlCellColour a, PxlCellColour b)
{
  return pxl_distance (a.y, b.y) + pxl_colour_distance (a, b);
}

#endif
