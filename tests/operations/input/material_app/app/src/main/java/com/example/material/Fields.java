package com.example.material;

import android.os.Bundle;
import androidx.appcompat.app.AppCompatActivity;
import com.google.android.material.search.SearchView;

public class Fields extends AppCompatActivity {
    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        setContentView(R.layout.fields);
        this.<SearchView>findViewById(R.id.search).setupWithSearchBar(findViewById(R.id.bar));
    }
}
