<resources>
    <string name="app_name">Groceries</string>
    <string name="cancel">Cancel</string>
    <string name="choose_aisle">Choose an aisle</string>
    <string name="sign_in">Sign in</string>
    <string-array name="aisles">
        <item>Bakery</item>
        <item>Dairy</item>
        <item>Frozen</item>
        <item>Pantry</item>
        <item>Produce</item>
    </string-array>
</resources>
