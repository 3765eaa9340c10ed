<resources>
    <style name="Theme.Groceries" parent="android:Theme.Material.Light.NoActionBar" />
</resources>
