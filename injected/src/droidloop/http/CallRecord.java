package droidloop.http;

import android.util.Log;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import okhttp3.FormBody;
import okhttp3.Headers;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.Buffer;
import okio.ForwardingSource;
import okio.Okio;
import okio.Source;
import org.json.JSONObject;

/** One call, saved in the app's private folder. The log gets only its id, since a call can hold credentials. */
final class CallRecord {
    private static final String TAG = "droidloop.http";
    private static final int MAX_BODY_BYTES = 32_000;
    private static final int MAX_RECORDS = 500;
    private static final int SWITCHING_PROTOCOLS = 101;

    private final String id = UUID.randomUUID().toString().replace("-", "");
    private final long began = System.nanoTime();
    private final String packageName;
    private final Map<String, Object> fields = new HashMap<>();

    CallRecord(String packageName, Request request, boolean mocked) throws IOException {
        this.packageName = packageName;
        fields.put("id", id);
        fields.put("method", request.method());
        fields.put("url", request.url().toString());
        fields.put("mocked", mocked);
        RequestBody body = request.body();
        Map<String, Object> sent = message("request", request.headers(), body == null ? null : body.contentType());
        if (body == null) {
            return;
        }
        // Any other body may read from a stream, which writing it here would use up.
        boolean isRepeatable = body instanceof FormBody || body.getClass().getName().startsWith("okhttp3.RequestBody$")
                || body.getClass().getName().startsWith("okhttp3.internal.");
        if (isRepeatable && body.contentLength() >= 0 && body.contentLength() <= MAX_BODY_BYTES) {
            Buffer content = new Buffer();
            body.writeTo(content);
            setBody(sent, content, content.size(), true);
        } else {
            sent.put("note", "streamed or large, not recorded");
        }
    }

    void failed(IOException failure) {
        fields.put("error", failure.toString());
        announce();
    }

    /** The response to hand on. Its body is copied as the app reads it, and never read ahead. */
    Response answered(Response response) {
        ResponseBody body = response.body();
        fields.put("status", response.code());
        fields.put("reason", response.message());
        Map<String, Object> received = message("response", response.headers(), body == null ? null : body.contentType());
        if (body == null || body.contentLength() == 0 || response.code() == SWITCHING_PROTOCOLS) {
            announce();
            return response;
        }
        received.put("note", "the app has not read it to its end");
        announce();
        Source copying = new Copying(body, received);
        return response.newBuilder()
                .body(ResponseBody.create(body.contentType(), body.contentLength(), Okio.buffer(copying)))
                .build();
    }

    private Map<String, Object> message(String name, Headers headers, MediaType type) {
        List<String> lines = new ArrayList<>();
        for (int index = 0; index < headers.size(); index++) {
            lines.add(headers.name(index) + ": " + headers.value(index));
        }
        Map<String, Object> message = new HashMap<>();
        message.put("headers", lines);
        message.put("content_type", type == null ? "" : type.toString());
        fields.put(name, message);
        return message;
    }

    private static void setBody(Map<String, Object> message, Buffer start, long size, boolean isWhole) {
        boolean isCut = size > start.size();
        String text = start.readUtf8();
        boolean isBinary = text.indexOf(0) >= 0 || text.substring(0, Math.max(0, text.length() - 1)).contains("\ufffd");
        message.put("body", isBinary ? "" : text);
        if (isWhole) {
            message.put("size", size);
            message.put("note", isBinary ? "binary, not recorded" : isCut ? "only its start" : "");
        }
    }

    private void announce() {
        fields.put("took_ms", (System.nanoTime() - began) / 1_000_000);
        save();
        Log.i(TAG, packageName + " " + id);
        forgetOldest();
    }

    private void save() {
        try {
            Rules.write(new File(Rules.FOLDER, "call-" + id), new JSONObject(fields).toString() + "\n");
        } catch (IOException folderWasCleared) {
            // The app's own call must not fail because its record was lost.
        }
    }

    private static synchronized void forgetOldest() {
        File[] records = Rules.FOLDER.listFiles((folder, name) -> name.startsWith("call-"));
        if (records != null && records.length > 2 * MAX_RECORDS) {
            Map<File, Long> times = new HashMap<>();
            for (File record : records) {
                times.put(record, record.lastModified());
            }
            Arrays.sort(records, (one, other) -> times.get(one).compareTo(times.get(other)));
            for (int index = 0; index < records.length - MAX_RECORDS; index++) {
                records[index].delete();
            }
        }
    }

    private final class Copying extends ForwardingSource {
        private final Buffer start = new Buffer();
        private final Map<String, Object> message;
        private final long expected;
        private long size;
        private boolean isSaved;

        Copying(ResponseBody body, Map<String, Object> message) {
            super(body.source());
            this.expected = body.contentLength();
            this.message = message;
        }

        @Override
        public long read(Buffer sink, long limit) throws IOException {
            long count = super.read(sink, limit);
            if (count > 0) {
                keep(sink, count);
            }
            if (count < 0 || size == expected) {
                finish(true);
            }
            return count;
        }

        @Override
        public void close() throws IOException {
            finish(false);
            super.close();
        }

        private synchronized void keep(Buffer sink, long count) {
            size += count;
            sink.copyTo(start, sink.size() - count, Math.min(count, MAX_BODY_BYTES - start.size()));
        }

        private synchronized void finish(boolean isWhole) {
            if (!isSaved) {
                isSaved = true;
                setBody(message, start, size, isWhole);
                save();
            }
        }
    }
}
