/* All that a user can set. One table in options.c gives each option its name,
 * type, range, default and description. It makes the elements' properties, the
 * fields that the C finder takes, and Python's keywords. */
#pragma once

#include "settings.h"

typedef enum
{
  PXL_CHOICE_AUTO,
  PXL_CHOICE_OPENCL,
  PXL_CHOICE_CPU,
} PxlBackendChoice;

#define PXL_MAX_OPTIONS 128

typedef struct
{
  /* Its two pictures stay NULL here, since they are made for the frames. */
  PxlSettings settings;
  PxlBlobSettings blobs;
  PxlMeasureSettings measure;
  PxlLinkSettings link;
  PxlLineSettings line;
  PxlBackendChoice backend;
  gchar *device;
  /* Only a finder has these. */
  gboolean finds_blobs, finds_tracks;
  /* Only elements heed these. */
  gchar *source;
  gboolean post_messages, roi_meta, analytics_meta;

  /* For each row of the table, whether the user has set it, even if only to its
   * default. */
  guint8 is_given[PXL_MAX_OPTIONS];
} PxlOptions;

/* The part of the work that an option belongs to. Each but the first is an
 * element. */
typedef enum
{
  PXL_STEP_FINDER,
  PXL_STEP_POINTS,
  PXL_STEP_BLOBS,
  PXL_STEP_TRACKS,
  PXL_STEP_LINE,
  /* For the tables of elements that only write results out. */
  PXL_STEP_OUTPUT,
} PxlStep;

typedef enum
{
  PXL_OPTION_BOOLEAN,
  PXL_OPTION_INT,
  PXL_OPTION_UINT,
  PXL_OPTION_REAL,
  /* A real number. Video has whole samples, so as a property it is an int. */
  PXL_OPTION_THRESHOLD,
  PXL_OPTION_CHOICE,
  PXL_OPTION_TEXT,
  /* A mask or a reference, as a path or as an image. These two have no field:
   * whoever sets them also reads them. */
  PXL_OPTION_FILE,
  PXL_OPTION_IMAGE,
} PxlOptionType;

/* When an element's option can change. */
typedef enum
{
  PXL_WHILE_STOPPED,
  PXL_WHILE_PLAYING,
  /* By a GstController too. */
  PXL_WITH_EACH_FRAME,
} PxlOptionTiming;

typedef struct
{
  gint value;
  const gchar *name, *description;
} PxlChoice;

typedef struct
{
  PxlStep step;
  const gchar *name;
  PxlOptionTiming timing;
  PxlOptionType type;
  /* Of its field. */
  gsize offset;
  gdouble default_value, least, most;
  /* They end with a name of NULL. */
  const PxlChoice *choices;
  const gchar *description;
} PxlOption;

/* The middle of a table's row, from its type to its choices. The table defines
 * PXL_OWNER as the struct that has the fields. A choice's default is its
 * first. */
#define PXL_NUMBER(type, field, default_value, least, most)                   \
  PXL_OPTION_##type, offsetof (PXL_OWNER, field), default_value, least, most, \
      NULL
#define PXL_BOOLEAN(field, default_value) \
  PXL_NUMBER (BOOLEAN, field, default_value, 0, 1)
#define PXL_TEXT(field) PXL_NUMBER (TEXT, field, 0, 0, 0)
#define PXL_CHOICES(field, ...)                                                \
  PXL_OPTION_CHOICE, offsetof (PXL_OWNER, field), 0, 0, 0, (const PxlChoice[]) \
  {                                                                            \
    __VA_ARGS__,                                                               \
    {                                                                          \
      0                                                                        \
    }                                                                          \
  }

/* It ends with a name of NULL. */
extern const PxlOption pxl_option_table[];

static inline gboolean
pxl_option_has_field (const PxlOption *option)
{
  return option->type < PXL_OPTION_FILE;
}

/* Stores @number in the @field of an option that is not text or a picture. */
void pxl_option_store (const PxlOption *option, gpointer field, gdouble number);

/* They have their defaults, and own their strings. */
PxlOptions *pxl_options_new (void);
PxlOptions *pxl_options_copy (const PxlOptions *options);
void pxl_options_free (PxlOptions *options);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlOptions, pxl_options_free)

gboolean pxl_options_is_given (const PxlOptions *options, const gchar *name);

static inline gboolean
pxl_options_name_a_device (const PxlOptions *options)
{
  return options->device && *options->device;
}

PxlLinkSettings pxl_options_get_link_settings (const PxlOptions *options);
