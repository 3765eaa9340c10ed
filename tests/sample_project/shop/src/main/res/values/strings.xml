<resources>
    <string name="app_name">Shop</string>
</resources>
