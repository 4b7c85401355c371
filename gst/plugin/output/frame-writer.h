/* Turns the lists of each frame into text, and sends that from the encoder's
 * source pad. Frames whose lists are not finished, or that make much text, are
 * written by other threads while the stream goes on.
 *
 * Only the streaming thread calls these. */
#pragma once

#include "records.h"

typedef struct PxlFrameWriter PxlFrameWriter;

/* It borrows @element, and sends from its @pad. */
PxlFrameWriter *pxl_frame_writer_new (
    GstElement *element, GstPad *pad, const PxlTextForm *form);
void pxl_frame_writer_free (PxlFrameWriter *writer);

/* Takes over @frame. The flow may be that of an earlier frame. */
GstFlowReturn pxl_frame_writer_add (
    PxlFrameWriter *writer, GstBuffer *frame, const PxlTimes *times);

/* Waits until all frames have been sent. Call it before the functions below, and
 * before anything else goes downstream in order with the text. */
void pxl_frame_writer_catch_up (PxlFrameWriter *writer);

PxlTextStream *pxl_frame_writer_get_stream (PxlFrameWriter *writer);

/* Gives the pad its caps, unless it has them. */
gboolean pxl_frame_writer_push_caps (PxlFrameWriter *writer);

/* For the end of a segment, where a header is due even if no frame has come. */
void pxl_frame_writer_end_segment (
    PxlFrameWriter *writer, const PxlTimes *times, gboolean is_last);

void pxl_frame_writer_flush (PxlFrameWriter *writer);
