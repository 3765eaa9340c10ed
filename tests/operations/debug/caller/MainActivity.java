package com.example.caller;

import android.app.Activity;
import android.os.Bundle;
import android.widget.Button;
import android.widget.LinearLayout;
import android.widget.TextView;
import java.io.IOException;
import okhttp3.EventListener;
import okhttp3.FormBody;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

/** Calls a server with OkHttp and no logging interceptor: at start-up, with a kept client, and with new ones. */
public class MainActivity extends Activity {
    private final OkHttpClient kept = new OkHttpClient();
    private LinearLayout column;
    private TextView outcome;

    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        column = new LinearLayout(this);
        column.setOrientation(LinearLayout.VERTICAL);
        column.setPadding(0, 400, 0, 0);
        column.addView(outcome = new TextView(this));
        button("Kept", () -> call(kept, to("/kept")));
        button("New", () -> call(new OkHttpClient(), to("/new")));
        button("Listening", () -> call(new OkHttpClient.Builder().eventListener(new EventListener() {}).build(), to("/new")));
        button("Post", () -> call(kept, to("/post").post(new FormBody.Builder().add("password", "hunter22").build())));
        button("Stream", () -> call(kept, to("/stream")));
        setContentView(column);
        call(kept, to("/start"));
    }

    private Request.Builder to(String path) {
        String url = "http://127.0.0.1:" + getIntent().getStringExtra("port") + path;
        return new Request.Builder().url(url).header("Authorization", "Bearer planted-token");
    }

    private void button(String label, Runnable action) {
        Button button = new Button(this);
        button.setText(label);
        button.setOnClickListener(view -> action.run());
        column.addView(button);
    }

    /** Shows the first line of the answer as soon as it comes. */
    private void call(OkHttpClient client, Request.Builder request) {
        new Thread(() -> {
            String path = request.build().url().encodedPath();
            try (Response response = client.newCall(request.build()).execute()) {
                show(path + " " + response.code() + " " + response.body().source().readUtf8Line());
            } catch (IOException failure) {
                show(path + " " + failure.getClass().getSimpleName());
            }
        }).start();
    }

    private void show(String text) {
        runOnUiThread(() -> outcome.setText(text));
    }
}
