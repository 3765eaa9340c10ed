package droidloop;

import android.app.UiAutomation;
import android.graphics.Bitmap;
import android.util.Base64;
import java.io.ByteArrayOutputStream;
import org.json.JSONException;
import org.json.JSONObject;

/** Pictures of the display. Each is JSON's null when the system refuses, as it may for a secure window. */
final class Pictures {
    private static final int COLUMNS = 32;
    private static final int ROWS = 64;
    private static final int LINES_PER_ROW = 6;
    private static final int PIXEL_STEP = 3;

    private Pictures() {}

    /** The jar's own method gives only JPEG. */
    static Object png(UiAutomation ui) {
        Bitmap bitmap = ui.takeScreenshot();
        if (bitmap == null) {
            return JSONObject.NULL;
        }
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        boolean written = bitmap.compress(Bitmap.CompressFormat.PNG, 100, png);
        bitmap.recycle();
        return written ? Base64.encodeToString(png.toByteArray(), Base64.NO_WRAP) : JSONObject.NULL;
    }

    /** The mean brightness of each cell of a grid. It shows a fade, which the UI tree does not. */
    static Object thumbnail(UiAutomation ui) throws JSONException {
        Bitmap bitmap = null;
        try {
            bitmap = readable(ui.takeScreenshot());
            if (bitmap == null) {
                return JSONObject.NULL;
            }
            String cells = Base64.encodeToString(brightness(bitmap), Base64.NO_WRAP);
            return new JSONObject().put("columns", COLUMNS).put("cells", cells);
        } catch (RuntimeException refused) {
            // The dump that this goes with is of use without it.
            return JSONObject.NULL;
        } finally {
            if (bitmap != null) {
                bitmap.recycle();
            }
        }
    }

    /** A screenshot is usually in the GPU's memory, where its pixels cannot be read. */
    private static Bitmap readable(Bitmap screenshot) {
        if (screenshot == null || screenshot.getConfig() != Bitmap.Config.HARDWARE) {
            return screenshot;
        }
        Bitmap copy = screenshot.copy(Bitmap.Config.ARGB_8888, false);
        screenshot.recycle();
        return copy;
    }

    private static byte[] brightness(Bitmap bitmap) {
        int width = bitmap.getWidth();
        int[] line = new int[width];
        int[] sums = new int[COLUMNS * ROWS];
        int[] counts = new int[COLUMNS * ROWS];
        for (int index = 0; index < ROWS * LINES_PER_ROW; index++) {
            bitmap.getPixels(line, 0, width, 0, index * bitmap.getHeight() / (ROWS * LINES_PER_ROW), width, 1);
            int firstCell = index / LINES_PER_ROW * COLUMNS;
            for (int x = index % PIXEL_STEP; x < width; x += PIXEL_STEP) {
                int cell = firstCell + x * COLUMNS / width;
                sums[cell] += (line[x] >> 16 & 0xFF) + (line[x] >> 7 & 0x1FE) + (line[x] & 0xFF);
                counts[cell] += 4;
            }
        }
        byte[] cells = new byte[sums.length];
        for (int cell = 0; cell < cells.length; cell++) {
            cells[cell] = (byte) (sums[cell] / Math.max(1, counts[cell]));
        }
        return cells;
    }
}
