<resources>
    <string name="app_name">Notes</string>
</resources>
