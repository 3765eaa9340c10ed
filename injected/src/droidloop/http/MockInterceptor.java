package droidloop.http;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.ResponseBody;
import org.json.JSONObject;

/** Answers a call by the first rule that fits, or lets it through, and records it either way. */
final class MockInterceptor implements Interceptor {
    static final MockInterceptor INSTANCE = new MockInterceptor();
    private static final long CANCEL_CHECK_MS = 20;

    @Override
    public Response intercept(Chain chain) throws IOException {
        Request request = chain.request();
        Rules rules = Rules.read();
        if (rules == null) {
            return chain.proceed(request);
        }
        JSONObject rule = rules.use(request);
        CallRecord record = new CallRecord(rules.packageName(), request, rule != null);
        try {
            return record.answered(rule == null ? chain.proceed(request) : follow(rule, chain));
        } catch (IOException failure) {
            record.failed(failure);
            throw failure;
        }
    }

    private static Response follow(JSONObject rule, Chain chain) throws IOException {
        Request request = chain.request();
        delay(Math.round(rule.optDouble("delay", 0) * 1000), chain);
        switch (rule.optString("fail")) {
            case "offline":
                throw new UnknownHostException(
                        "Unable to resolve host \"" + request.url().host() + "\": No address associated with hostname");
            case "timeout":
                throw new SocketTimeoutException("timeout");
            case "reset":
                throw new SocketException("Connection reset");
            default:
                return rule.has("status") ? answer(rule, request) : chain.proceed(request);
        }
    }

    private static Response answer(JSONObject rule, Request request) {
        String type = rule.optString("content_type");
        long now = System.currentTimeMillis();
        return new Response.Builder()
                .request(request)
                .protocol(Protocol.HTTP_1_1)
                .code(rule.optInt("status"))
                .message(rule.optString("reason"))
                .header("Content-Type", type)
                .body(ResponseBody.create(MediaType.parse(type), rule.optString("body")))
                .sentRequestAtMillis(now)
                .receivedResponseAtMillis(now)
                .build();
    }

    /** As a slow server would: the call can be cancelled meanwhile, and the client's read time-out applies. */
    private static void delay(long milliseconds, Chain chain) throws IOException {
        int timeout = chain.readTimeoutMillis();
        boolean timesOut = timeout > 0 && milliseconds > timeout;
        for (long left = timesOut ? timeout : milliseconds; left > 0; left -= CANCEL_CHECK_MS) {
            if (chain.call().isCanceled()) {
                throw new IOException("Canceled");
            }
            try {
                Thread.sleep(Math.min(left, CANCEL_CHECK_MS));
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted");
            }
        }
        if (timesOut) {
            throw new SocketTimeoutException("timeout");
        }
    }
}
