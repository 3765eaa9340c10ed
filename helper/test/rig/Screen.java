package rig;

import android.app.Activity;
import android.app.AlertDialog;
import android.os.Bundle;
import android.text.InputType;
import android.view.MotionEvent;
import android.view.View;
import android.view.Window;
import android.widget.Button;
import android.widget.EditText;
import android.widget.LinearLayout;
import android.widget.SeekBar;
import android.widget.Switch;
import android.widget.TextView;
import android.widget.ToastPresenter;

/** The app under the helper: a column of Android's own widgets. */
public class Screen extends Activity {
    private static final int ROW_HEIGHT = 40;

    private LinearLayout column;
    private TextView status;
    private AlertDialog dialog;
    private int moves;

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        requestWindowFeature(Window.FEATURE_NO_TITLE);
        column = new LinearLayout(this);
        column.setOrientation(LinearLayout.VERTICAL);
        column.setFocusableInTouchMode(true);
        setContentView(column);
        status = label("Ready");
        status.setId(android.R.id.message);
        label("שלום 你好 😀 <b>&\"quotes\"\ttab\nline \u0000\uD83D");
        label("Hidden").setVisibility(View.INVISIBLE);
        addFields();
        addControls();
        column.requestFocus();
    }

    @Override
    protected void onDestroy() {
        super.onDestroy();
        if (dialog != null) {
            dialog.dismiss();
        }
    }

    /** Rows of labels in place of the widgets, 200 nodes in all. */
    void showRows(int rows) {
        column.removeAllViews();
        for (int index = 0; index < rows; index++) {
            LinearLayout row = new LinearLayout(this);
            for (int cell = 1; cell < 200 / rows; cell++) {
                TextView label = new TextView(this);
                label.setText(index + "." + cell);
                row.addView(label, 20, 8);
            }
            column.addView(row, LinearLayout.LayoutParams.MATCH_PARENT, 8);
        }
    }

    /** What the jar's dump leaves out, or has no attribute for. */
    void showExtras() {
        column.removeAllViews();
        add(new Page(this));
        field("Transparent").setAlpha(0);
        TextView caption = label("Caption");
        caption.setAccessibilityHeading(true);
        caption.setTooltipText("Tip");
        caption.setAccessibilityPaneTitle("Pane");
        caption.setId(View.generateViewId());
        caption.setLabelFor(android.R.id.edit);
        field("").setId(android.R.id.edit);
    }

    private void addFields() {
        field("Name").setId(android.R.id.edit);
        field("Password").setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD);
        field("Email").setError("Required");
        add(new DrawnField(this));
    }

    private void addControls() {
        Switch sync = add(new Switch(this));
        sync.setText("Sync");
        sync.setStateDescription("Paused");
        add(new SeekBar(this)).setProgress(30);
        Button press = button("Press", () -> status.append(" tapped"));
        press.setOnLongClickListener(view -> {
            status.setText("held");
            return true;
        });
        button("Toast", this::toast);
        button("Dialog", () -> dialog = new AlertDialog.Builder(this).setMessage("Sure?").show());
        button("Animate", this::animate);
        label("Pad").setOnTouchListener((view, touch) -> trace(touch));
    }

    /** Robolectric shows no toasts, so this makes the call that the system's toast window would. */
    private void toast() {
        View view = ToastPresenter.getTextToastView(this, "Saved, 😀");
        new ToastPresenter(this, SystemServer.INSTANCE, null, getPackageName())
                .trySendAccessibilityEvent(view, getPackageName());
    }

    private void animate() {
        if (!isDestroyed()) {
            status.setText(Long.toString(System.nanoTime()));
            status.postDelayed(this::animate, 20);
        }
    }

    private boolean trace(MotionEvent touch) {
        int x = Math.round(touch.getRawX());
        switch (touch.getAction()) {
            case MotionEvent.ACTION_DOWN -> {
                moves = 0;
                status.setText("down " + x);
            }
            case MotionEvent.ACTION_MOVE -> status.append(moves++ == 0 ? " moved" : "");
            default -> status.append(" up " + x);
        }
        return true;
    }

    private TextView label(String text) {
        TextView label = add(new TextView(this));
        label.setText(text);
        return label;
    }

    private EditText field(String hint) {
        EditText field = add(new EditText(this));
        field.setHint(hint);
        return field;
    }

    private Button button(String text, Runnable action) {
        Button button = add(new Button(this));
        button.setAllCaps(false);
        button.setText(text);
        button.setOnClickListener(view -> action.run());
        return button;
    }

    private <T extends View> T add(T view) {
        column.addView(view, LinearLayout.LayoutParams.MATCH_PARENT, ROW_HEIGHT);
        return view;
    }
}
