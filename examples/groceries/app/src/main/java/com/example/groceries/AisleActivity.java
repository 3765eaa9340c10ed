package com.example.groceries;

import android.app.Activity;
import android.content.Intent;
import android.os.Bundle;
import android.widget.ListView;

/** The app's oldest screen, still in Java and Views. Its result is the aisle that was tapped. */
public class AisleActivity extends Activity {
    public static final String EXTRA_AISLE = "aisle";

    @Override
    protected void onCreate(Bundle savedInstanceState) {
        super.onCreate(savedInstanceState);
        setContentView(R.layout.activity_aisle);
        ListView aisles = findViewById(R.id.aisles);
        aisles.setOnItemClickListener((list, row, position, id) -> {
            setResult(RESULT_OK, new Intent().putExtra(EXTRA_AISLE, list.getItemAtPosition(position).toString()));
            finish();
        });
        findViewById(R.id.cancel).setOnClickListener(button -> finish());
    }
}
