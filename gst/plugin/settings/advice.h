/* Finds settings that are allowed but are unlikely to be what the user
 * meant. */
#pragma once

#include "core/plan.h"
#include "live.h"

/* Each returns a warning for frames of @shape, or NULL. */
gchar *pxl_advise_nothing_selected (
    const PxlSettings *settings, const PxlShape *shape);
gchar *pxl_advise_everything_selected (
    const PxlSettings *settings, const PxlShape *shape);

/* @properties tells which of the settings the user has given. */
gchar *pxl_advise_no_effect (const PxlSettings *settings, const PxlShape *shape,
    const PxlSnapshot *properties, gboolean has_reference_picture);
