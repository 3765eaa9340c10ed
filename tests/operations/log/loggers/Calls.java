import android.util.Log;
import io.ktor.client.HttpClient;
import io.ktor.client.HttpClientKt;
import io.ktor.client.engine.cio.CIO;
import io.ktor.client.plugins.logging.LogLevel;
import io.ktor.client.plugins.logging.Logger;
import io.ktor.client.plugins.logging.LoggerJvmKt;
import io.ktor.client.plugins.logging.LoggingFormat;
import io.ktor.client.plugins.logging.LoggingKt;
import io.ktor.client.request.HttpRequestBuilder;
import io.ktor.client.request.HttpRequestKt;
import io.ktor.client.statement.HttpStatement;
import io.ktor.http.ContentType;
import io.ktor.http.HttpMethod;
import io.ktor.http.content.TextContent;
import java.util.ArrayList;
import java.util.List;
import kotlin.Unit;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlinx.coroutines.BuildersKt;
import okhttp3.MediaType;
import okhttp3.MultipartBody;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.internal.platform.android.AndroidLog;
import okhttp3.logging.HttpLoggingInterceptor;

/** Makes the same calls with each client at each logging level. Arguments: the server's URL and a token. */
public class Calls {
    interface Client {
        void call(String url, String json) throws Exception;
    }

    static String server;
    static String token;

    public static void main(String[] arguments) throws Exception {
        server = arguments[0];
        token = arguments[1];
        for (String level : List.of("BASIC", "HEADERS", "BODY")) {
            run("okhttp " + level, okhttp(level));
        }
        for (String level : List.of("INFO", "HEADERS", "BODY", "ALL")) {
            run("ktor " + level, ktor(level, LoggingFormat.Default));
        }
        for (String level : List.of("INFO", "HEADERS", "ALL")) {
            run("ktor-as-okhttp " + level, ktor(level, LoggingFormat.OkHttp));
        }
        announce("okhttp multipart");
        RequestBody form = new MultipartBody.Builder().setType(MultipartBody.FORM)
                .addFormDataPart("user", "ada").addFormDataPart("password", token).build();
        okhttpClient("BODY").newCall(new Request.Builder().url(server + "/login").post(form).build()).execute().close();
        System.exit(0);
    }

    static void announce(String name) {
        Log.pid++;
        Log.i("ActivityManager", "Start proc " + Log.pid + ":app." + name.replaceAll("\\W", "_") + "/u0a1 for activity");
    }

    static void run(String name, Client client) throws Exception {
        announce(name);
        call(client, "/login?token=" + token + "&page=2", "{\"user\":\"ada\",\"password\":\"" + token + "\"}");
        for (String path : List.of("/long", "/binary", "/chunked", "/colon", "/dropped")) {
            call(client, path, null);
        }
        List<Thread> threads = new ArrayList<>();
        for (int status : List.of(201, 202, 404)) {
            threads.add(new Thread(() -> call(client, "/together/" + status, null)));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        // Ktor logs a body from a coroutine of its own.
        Thread.sleep(200);
    }

    static void call(Client client, String path, String json) {
        try {
            client.call(server + path, json);
        } catch (Exception failure) {
            if (!path.equals("/dropped")) {
                throw new IllegalStateException(failure);
            }
        }
    }

    static OkHttpClient okhttpClient(String level) {
        HttpLoggingInterceptor logging = new HttpLoggingInterceptor(
                message -> AndroidLog.INSTANCE.androidLog$okhttp("okhttp3.OkHttpClient", 4, message, null));
        logging.level(HttpLoggingInterceptor.Level.valueOf(level));
        return new OkHttpClient.Builder().proxy(java.net.Proxy.NO_PROXY).addInterceptor(logging).build();
    }

    static Client okhttp(String level) {
        OkHttpClient client = okhttpClient(level);
        return (url, json) -> {
            Request.Builder request = new Request.Builder().url(url).header("Authorization", "Bearer " + token);
            if (json != null) {
                request.post(RequestBody.create(json, MediaType.get("application/json")));
            }
            client.newCall(request.build()).execute().body().bytes();
        };
    }

    static Client ktor(String level, LoggingFormat format) {
        HttpClient client = HttpClientKt.HttpClient(CIO.INSTANCE, config -> {
            LoggingKt.Logging(config, logging -> {
                logging.setLogger(LoggerJvmKt.getANDROID(Logger.Companion));
                logging.setLevel(LogLevel.valueOf(level));
                logging.setFormat(format);
                return Unit.INSTANCE;
            });
            return Unit.INSTANCE;
        });
        return (url, json) -> {
            HttpRequestBuilder request = new HttpRequestBuilder();
            HttpRequestKt.url(request, url);
            request.getHeaders().append("Authorization", "Bearer " + token);
            if (json != null) {
                request.setMethod(HttpMethod.Companion.getPost());
                request.setBody(new TextContent(json, ContentType.Application.INSTANCE.getJson(), null));
            }
            BuildersKt.runBlocking(
                    EmptyCoroutineContext.INSTANCE, (scope, done) -> new HttpStatement(request, client).execute(done));
        };
    }
}
