package dev.probe;

import android.app.Activity;
import android.content.Intent;
import android.content.res.Configuration;
import android.os.Bundle;
import android.widget.Button;
import android.widget.GridLayout;
import android.widget.TextView;

/** Logs its life cycle, and keeps a count in its saved state. */
public class Screen extends Activity {
    public static class Second extends Screen {}

    public static class Floating extends Screen {}

    public static class Wide extends Screen {}

    public static class Steady extends Screen {}

    public static class Single extends Screen {}

    interface Action {
        void run() throws Exception;
    }

    GridLayout grid;
    private TextView title;
    private int count;

    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        say(state == null ? "create" : "create from state");
        count = state == null ? 0 : state.getInt("count");
        grid = new GridLayout(this);
        grid.setColumnCount(4);
        grid.setFitsSystemWindows(true);
        grid.addView(title = new TextView(this));
        setContentView(grid);
        showCount(0);
        button("Count", () -> showCount(1));
        button("Answer", () -> {
            setResult(RESULT_OK, new Intent().putExtra("answer", "yes"));
            finish();
        });
        button("Crash", () -> {
            throw new IllegalStateException("asked for");
        });
        for (Class<?> type : new Class<?>[] {Second.class, Floating.class, Wide.class, Steady.class, Single.class}) {
            button("To " + type.getSimpleName(), () -> startActivityForResult(new Intent(this, type), 5));
        }
    }

    void button(String label, Action action) {
        Button button = new Button(this);
        button.setText(label);
        button.setAllCaps(false);
        button.setTextSize(10);
        button.setOnClickListener(view -> {
            try {
                action.run();
            } catch (RuntimeException unchecked) {
                throw unchecked;
            } catch (Exception checked) {
                App.say(checked.toString());
            }
        });
        grid.addView(button);
    }

    private void showCount(int step) {
        count += step;
        title.setText(getClass().getSimpleName() + " " + count);
    }

    private void say(String event) {
        App.say(getClass().getSimpleName() + "." + event);
    }

    @Override
    protected void onStart() {
        super.onStart();
        say("start");
    }

    @Override
    protected void onRestart() {
        super.onRestart();
        say("restart");
    }

    @Override
    protected void onResume() {
        super.onResume();
        say("resume");
    }

    @Override
    protected void onPause() {
        super.onPause();
        say("pause");
    }

    @Override
    protected void onStop() {
        super.onStop();
        say("stop");
    }

    @Override
    protected void onDestroy() {
        super.onDestroy();
        say("destroy");
    }

    @Override
    protected void onSaveInstanceState(Bundle state) {
        super.onSaveInstanceState(state);
        state.putInt("count", count);
        say("save");
    }

    @Override
    protected void onNewIntent(Intent intent) {
        say("intent " + intent.getDataString());
    }

    @Override
    protected void onActivityResult(int request, int code, Intent data) {
        say("result " + request + " " + code + " " + (data == null ? null : data.getStringExtra("answer")));
    }

    @Override
    public void onConfigurationChanged(Configuration next) {
        super.onConfigurationChanged(next);
        say("configuration " + next.screenWidthDp);
    }
}
