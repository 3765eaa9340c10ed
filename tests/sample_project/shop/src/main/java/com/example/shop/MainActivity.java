package com.example.shop;

import android.app.Activity;
import android.os.Bundle;
import android.widget.TextView;

public class MainActivity extends Activity {
    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        TextView greeting = new TextView(this);
        greeting.setText("Welcome");
        setContentView(greeting);
    }
}
